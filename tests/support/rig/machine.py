"""A developer's machine in a scratch folder: a home, a PATH, and a project with a bug."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

from command_line import HARDWON
from hardwon_testkit.repositories import commit, new_repository

PROJECT_FILES = {
    "billing/__init__.py": "",
    "billing/invoice.py": "def total(price, tax):\n    return price - tax\n",
    "shipping/labels.py": "def label(name):\n    return name.upper()\n",
    "test_invoice.py": (
        "import unittest\n\nfrom billing.invoice import total\n\n\n"
        "class InvoiceTest(unittest.TestCase):\n"
        "    def test_total(self):\n        self.assertEqual(total(100, 20), 120)\n"
    ),
}


class Machine:
    def __init__(self, folder, programs):
        self.home = folder / "home"
        self.bin = self.home / ".local/bin"
        self.program = self.bin / "hardwon"
        self.project = new_repository(self.home / "my shop")
        commit(self.project, "Open the shop", PROJECT_FILES)
        self.bin.mkdir(parents=True)
        (folder / "tmp").mkdir()
        for name, path in {**programs, "hardwon": HARDWON, "python3": sys.executable}.items():
            (self.bin / name).symlink_to(path)
        # Codex runs commands in a login shell, and the system's profile may reset PATH.
        (self.home / ".profile").write_text('PATH="$HOME/.local/bin:$PATH"\n', encoding="utf-8")
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(folder / "tmp"),
            "PATH": f"{self.bin}:/usr/bin:/bin",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
        }

    def hardwon(self, *arguments, status=0):
        done = subprocess.run(
            [self.program, *arguments],
            cwd=self.project,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    def report(self, *arguments, status=0):
        return json.loads(self.hardwon(*arguments, "--json", status=status))

    def rows(self, query):
        """Ask the project's graph, as the hooks left it."""
        [path] = self.home.glob(".hardwon/projects/*/experience.sqlite3")
        with closing(sqlite3.connect(path)) as db:
            return db.execute(query).fetchall()

"""Chromium, and `hardwon ui` in a process of its own."""

import shutil
import subprocess
from contextlib import ExitStack, contextmanager

import pytest

from command_line import HARDWON
from panels import running, write_struggles

CHROMIUMS = ("chromium", "chromium-browser", "google-chrome", "chrome")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
PATIENCE_MS = 60_000  # only a failure waits this long
LATENCY_MS = 150


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import expect, sync_playwright

    program = next(filter(None, map(shutil.which, CHROMIUMS)), None)
    assert program, f"None of {', '.join(CHROMIUMS)} is on PATH."
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def expect(browser):
    """Playwright's `expect`. Imported late, as the other tests are collected without Playwright."""
    from playwright.sync_api import expect

    return expect


def slow_down(page):
    """Delay every request, so that a test which races a style sheet or a script always loses."""
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    unlimited = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
    devtools.send("Network.emulateNetworkConditions", {"latency": LATENCY_MS, **unlimited})


@pytest.fixture
def visit(browser, tmp_path, monkeypatch):
    """Runs a `hardwon` command that serves the panel, and opens its address.

    On leaving, checks that the pages broke no policy, threw nothing and asked no other host.
    """
    monkeypatch.setenv("TMPDIR", str(tmp_path))  # a terminated demo leaves its scratch folder

    @contextmanager
    def visit(*command, **options):
        arguments = [HARDWON, *command, "--no-open"]
        with (
            subprocess.Popen(arguments, stdout=subprocess.PIPE, encoding="utf-8") as process,
            browser.new_context(**options) as context,
        ):
            try:
                address = next(line for line in process.stdout if "http://" in line).split()[-1]
                page, faults, requests = context.new_page(), [], []
                page.set_default_timeout(PATIENCE_MS)
                slow_down(page)
                page.on("pageerror", lambda error: faults.append(error))
                page.on("console", lambda said: "Policy" in said.text and faults.append(said.text))
                page.on("request", lambda request: requests.append(request.url))
                page.goto(address)
                yield page, process
                assert not faults
                assert all(url.startswith(address) for url in requests)
                assert not context.cookies()
            finally:
                process.terminate()

    return visit


@pytest.fixture
def tab(browser, project):
    """Opens a tab on one panel, which runs in this process and so starts at once."""
    with ExitStack() as stack:
        address = stack.enter_context(running(project))

        def tab(query="", **options):
            page = stack.enter_context(browser.new_page(**options))
            page.set_default_timeout(PATIENCE_MS)
            page.goto(address + query)
            return page

        yield tab


@pytest.fixture
def target(home, project):
    """The instruction file of a project whose sessions give two drafts."""
    write_struggles(home, project)
    (project / "CLAUDE.md").write_bytes(b"# Notes\n\nKeep it short.\n")
    return project / "CLAUDE.md"

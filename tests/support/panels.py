"""A running panel, and transcripts for it to find something in."""

import html
import http.client
import re
import threading
import time
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from hardwon_cli.lookback.reading import Scope
from hardwon_cli.panel.server import listen, prepare
from hardwon_cli.panel.state import Panel
from hardwon_testkit.transcripts import DAY, Claude

MAX_POLLS = 200
PYTHON = [
    ("python app.py", "bash: python: command not found", 127),
    ("python3 app.py", "started", 0),
]
QUOTING = [
    ("cat src/(shop)/cart.ts", "zsh:1: no matches found: src/(shop)/cart.ts", 1),
    ("cat 'src/(shop)/cart.ts'", "export {}", 0),
]


@contextmanager
def running(folder, scope=None):
    """Serve the panel from a thread, and yield its address."""
    with listen(0) as listener:
        server, address = prepare(Panel(folder, scope or Scope(str(folder))), listener)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()


def write_session(home, project, name, commands, *, prompt="Start the app", days_ago=1.0):
    """Write a Claude Code transcript. Each command is (command, output, exit code)."""
    transcript = Claude(project, name, start=time.time() - days_ago * DAY).prompt(prompt)
    for command in commands:
        transcript.shell(*command)
    transcript.write(home / ".claude" / "projects")


def write_struggles(home, project):
    """Four sessions that give two drafts: one about `python3`, and one about quoting."""
    quiet = [(f"echo {number}", str(number), 0) for number in range(4)]
    write_session(home, project, "first", [*PYTHON, *quiet, *QUOTING], prompt="Fix the cart")
    write_session(home, project, "second", PYTHON, days_ago=2)
    write_session(home, project, "third", QUOTING, days_ago=3, prompt="Show the cart")
    write_session(home, project, "fourth", [*QUOTING[:1], *PYTHON], days_ago=4)


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    html: str

    @property
    def text(self):
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", self.html)).split())

    def field(self, name):
        """The value of the page's first hidden field of that name."""
        return html.unescape(re.search(rf'name="{name}" value="([^"]*)"', self.html)[1])


class Visitor:
    """Talks to a panel as a browser without scripts does."""

    def __init__(self, address):
        parts = urlsplit(address)
        self.host, self.root = parts.netloc, parts.path

    def send(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection(self.host, timeout=60)
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read().decode())
        finally:
            connection.close()

    def get(self, page="", /, **fields):
        return self._settled(f"{self.root}{page}?{urlencode(fields)}")

    def post(self, action, /, **fields):
        reply = self.send(
            "POST", self.root + action, urlencode(fields), Origin=f"http://{self.host}"
        )
        return self._settled(reply.headers["Location"]) if reply.status == 303 else reply

    def _settled(self, path):
        for _ in range(MAX_POLLS):  # the server itself waits a moment before it answers
            reply = self.send("GET", path)
            if ' aria-busy="true">' not in reply.html:
                return reply
        raise TimeoutError(f"{path} is still reading")


def draft_id(page, word):
    """The id of the draft on the Reflect page that has `word` in its title."""
    titles = re.findall(r'<h3 id="draft-(\w+)"[^>]*>(.*?)</h3>', page.html)
    return next(name for name, title in titles if word in title)


def accept(visitor, draft, **fields):
    """Review a draft and apply it."""
    review = visitor.get("review", draft=draft, **fields)
    return visitor.post("apply", draft=draft, previewed=review.field("previewed"), **fields)

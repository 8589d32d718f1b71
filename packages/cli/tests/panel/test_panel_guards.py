"""Who may talk to the panel, and what a request or a transcript can make it do."""

import re
from html.parser import HTMLParser

import pytest

from conversations import Conversation, approved
from hardwon_cli.panel.app import _ACTIONS, _PAGES, MAX_FORM_BYTES
from hardwon_cli.settings import load_settings
from hardwon_testkit.snapshots import snapshot
from panels import accept, draft_id, write_session

SWITCH_OFF = "name=read_transcripts&value=false"
MARKUP = "\"'></textarea></pre><marquee onstart=alert(1)>`<marquee>`{{7*7}}\u202e"


def elements(reply):
    """Each start tag of a page, with its attributes."""
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(reply.html)
    return found


def test_nothing_is_served_without_the_whole_token(visitor):
    token = visitor.root.strip("/")
    wrong = [
        "/",
        "/usage",
        "/panel.css",
        f"/{token[:-1]}/",
        f"/{token}0/",
        "/%C3%A9/",
        f"/?{token}",
    ]
    for path in wrong:
        reply = visitor.send("GET", path, Cookie=f"token={token}")
        assert reply.status == 403, path
        assert "hardwon ui" in reply.text
        assert token not in reply.html + str(reply.headers)
    assert visitor.send("POST", "/set", SWITCH_OFF).status == 403
    assert load_settings().read_transcripts


def test_a_foreign_host_is_refused(visitor):
    port = visitor.host.partition(":")[2]
    for host in (f"example.com:{port}", f"127.0.0.1.example.com:{port}", "127.0.0.1", ""):
        assert visitor.send("GET", visitor.root, Host=host).status == 403, host
    assert visitor.send("GET", visitor.root, Host=f"localhost:{port}").status == 200


def test_a_foreign_origin_is_refused(visitor):
    for origin in (
        "https://example.com",
        "null",
        "http://127.0.0.1:3000",
        f"https://{visitor.host}",
    ):
        assert visitor.send("POST", visitor.root + "set", SWITCH_OFF, Origin=origin).status == 403
        assert visitor.send("GET", visitor.root, Origin=origin).status == 403
    assert load_settings().read_transcripts
    own = visitor.send("POST", visitor.root + "set", SWITCH_OFF, Origin=f"http://{visitor.host}")
    assert own.status == 303
    assert not load_settings().read_transcripts


def test_every_answer_has_a_strict_policy_and_sets_no_cookie(visitor):
    for path in ("/", *(visitor.root + page for page in ("", "panel.js", "missing", "apply"))):
        headers = visitor.send("GET", path).headers
        policy = dict(rule.split(" ", 1) for rule in headers["Content-Security-Policy"].split("; "))
        assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
        assert set(policy.values()) == {"'none'", "'self'"}
        assert headers["Referrer-Policy"] == "same-origin"
        assert headers["Cache-Control"] == "no-store"
        assert "Set-Cookie" not in headers


def test_a_get_changes_nothing(visitor, found, home, project):
    lesson = accept(visitor, draft_id(found, "python3")).field("lesson")
    fields = {
        "draft": draft_id(found, "Quote"),
        "lesson": lesson,
        "id": "first",
        "verdict": "helped",
        "previewed": visitor.get("rollback").field("previewed"),
        "name": "alerts",
        "value": "no",
    }

    def files():
        kept = {name: found for name, found in snapshot(home).items() if "/cache" not in name}
        return kept, snapshot(project)

    before = files()
    assert {visitor.get(action, **fields).status for action in _ACTIONS} == {405}
    assert {visitor.get(page, **fields).status for page in _PAGES} == {200}
    assert files() == before


def test_no_request_can_name_a_file(visitor, found, project):
    private = project / "private.md"
    private.write_text("a private note\n", encoding="utf-8")
    draft = draft_id(found, "python3")
    for name in (str(private), "private.md", "../../private", "../../private.md"):
        replies = [
            visitor.get("review", draft=draft, target=name),
            visitor.post("apply", draft=draft, target=name, previewed="any"),
            visitor.get("review", lesson=name),
            visitor.get("review", draft=name),
            visitor.get("removal", lesson=name),
            visitor.get("session", id=name),
            visitor.get("usage", projects=name),
        ]
        assert [reply.status for reply in replies] == [400, 400, 409, 409, 409, 409, 400]
        assert not any("a private note" in reply.html for reply in replies)
    for path in ("../app.py", "%2e%2e/app.py", "styles/theme.css", "panel.css/../../app.py"):
        assert visitor.send("GET", visitor.root + path).status == 404


def test_markup_stays_text_on_every_page(visitor, home, project):
    commands = [(f"python {MARKUP}", f"python: command not found {MARKUP}", 127)]
    commands.append((f"python3 {MARKUP}", MARKUP, 0))
    for name in ("one", "two", "three"):
        write_session(home, project, name, commands, prompt=MARKUP)
    (project / "CLAUDE.md").write_text(MARKUP, encoding="utf-8")
    Conversation(approved(project, "auth.py")).fix(f"Fix the login token {MARKUP}", "auth.py")
    found = visitor.post("find")
    draft, rule = found.field("draft"), MARKUP.removesuffix("\u202e")
    review = visitor.post("preview", draft=draft, rule=rule)
    saved = visitor.post("apply", draft=draft, rule=rule, previewed=review.field("previewed"))
    pages = [
        *(found, review, saved, visitor.get("session", id="one"), visitor.get("experience")),
        visitor.get("removal", lesson=saved.field("lesson")),
        visitor.get("rollback"),
        visitor.get("review", draft=MARKUP),
        visitor.post("set", name=MARKUP),
    ]
    for page in pages:
        assert "<marquee onstart=alert(1)>" in page.text
        assert "{{7*7}}" in page.text
        assert "\u202e" not in page.html
        assert not [tag for tag, given in elements(page) if tag == "marquee" or "onstart" in given]


def test_a_secret_in_a_transcript_is_not_shown(visitor, home, project):
    secret = "ghp" + "_" + "Zx81Qm4Tn7Vb2Lk9Rd3Ws6Yh0Pc5Jf8Ga1Ue"
    write_session(home, project, "one", [(f"login {secret}", f"bad {secret}", 1)], prompt=secret)
    for page in (visitor.post("find"), visitor.get("session", id="one")):
        assert "[redacted" in page.text
        assert secret not in page.html


def test_pages_load_nothing_from_elsewhere(visitor, found):
    for page in (found, visitor.get("usage"), visitor.get("experience"), visitor.get("settings")):
        links = [a[n] for _, a in elements(page) for n in ("href", "src", "action") if n in a]
        assert all(link.startswith((visitor.root, "#")) for link in links)
    for asset in ("panel.css", "panel.js"):
        assert not re.search(r"https?:|@import|url\(", visitor.get(asset).html)


@pytest.mark.parametrize(
    ("action", "body", "status"),
    [
        ("apply", b"rule=" + b"x" * MAX_FORM_BYTES, 413),
        ("apply", b"", 400),
        ("verdict", b"lesson=a&verdict=great", 400),
        ("find", b"period=soon", 400),
        ("remove", b"lesson=a", 400),
        ("undo", b"\xff\xfe=%ff&&=", 400),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_form_that_makes_no_sense_gets_an_error_page(visitor, action, body, status):
    reply = visitor.send("POST", visitor.root + action, body)
    assert reply.status == status
    assert "Back to Reflect" in reply.text

"""The whole loop in Chromium: with the mouse, from the keyboard, and without scripts."""

import threading

import pytest

from browsing import button, card, link
from command_line import hardwon, hardwon_json
from hardwon_cli.panel.pages import reflect
from panels import running, write_session

pytestmark = pytest.mark.browser

RULE = "Always run `python3`; there is no `python` here."
MAX_TABS = 60  # more than any page of these tests has stops


def wait_until_ready(page, control):
    """A page's elements can be found before its style sheet and its script have come."""
    control.wait_for()
    page.wait_for_load_state()


def press(page, control):
    """Reach a control with Tab alone, see that the focus shows, and press Enter."""
    wait_until_ready(page, control)
    for _ in range(MAX_TABS):
        if control.evaluate("control => control === document.activeElement"):
            assert control.evaluate("control => getComputedStyle(control).outlineStyle") == "solid"
            page.keyboard.press("Enter")
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reached {control}")


def click(page, control):
    wait_until_ready(page, control)
    control.click()


def width(page):
    wait_until_ready(page, page.locator("main"))
    return page.evaluate("document.documentElement.scrollWidth")


@pytest.mark.parametrize("use", [click, press])
def test_the_whole_loop(visit, expect, target, use):
    original = target.read_bytes()
    with visit("ui") as (page, _):
        use(page, button(page, "Find struggling sessions"))
        session = page.locator(".ranked", has_text="Fix the cart")
        expect(session).to_contain_text("2 failed tool calls")

        use(page, link(session, "Open trajectory"))
        expect(page.locator(".step.failed")).to_have_count(2)
        expect(page.locator(".step.failed").first).to_contain_text("python: command not found")
        use(page, link(page, "First problem"))
        expect(page.locator(".step.failed").first).to_be_focused()
        expect(page.get_by_text("echo 2")).to_be_hidden()
        use(page, page.locator(".fold > summary"))
        expect(page.get_by_text("echo 2")).to_be_visible()
        use(page, link(page.get_by_role("navigation"), "Reflect"))

        draft = card(page, "draft", "python3")
        expect(draft).to_contain_text("python3 app.py")
        use(page, link(draft, "Accept"))
        expect(page.get_by_label("Rule")).to_be_focused()
        page.keyboard.press("ControlOrMeta+A")
        page.keyboard.type(RULE)
        expect(page.locator(".diff").first).to_contain_text(RULE)
        assert target.read_bytes() == original
        use(page, button(page, "Apply"))
        lesson = card(page, "lesson", "Always run")
        expect(lesson).to_contain_text("3 of 3 sessions")
        expect(lesson.locator(".rule code")).to_have_text(["python3", "python"])
        assert RULE in target.read_text(encoding="utf-8")

        for verdict in ("Did not help", "Helped"):
            use(page, button(lesson, verdict))
            expect(button(lesson, verdict)).to_have_attribute("aria-pressed", "true")
            expect(button(lesson, verdict)).to_be_focused()
        assert hardwon_json("reflect", "lessons")["lessons"][0]["verdict"] == "helped"

        draft = card(page, "draft", "Quote")
        use(page, button(draft, "Dismiss"))
        expect(draft).to_have_count(0)
        use(page, button(page.locator("#notice"), "Undo"))
        expect(draft).to_have_count(1)

        use(page, link(lesson, "Remove"))
        use(page, button(page, "Remove"))
        expect(page.get_by_text("No lesson is saved yet")).to_be_visible()
        assert target.read_bytes() == original
        use(page, page.locator("a.undo"))
        expect(page.locator(".diff").first).to_contain_text(RULE)
        use(page, button(page, "Undo"))
        expect(lesson).to_be_visible()
        assert RULE in target.read_text(encoding="utf-8")

        use(page, link(page, "Settings"))
        reading = page.get_by_role("switch", name="Read conversation transcripts")
        use(page, reading)
        expect(reading).not_to_be_checked()
        assert "switched off" in hardwon("usage", status=1).stderr
        for name in ("Usage", "Reflect"):
            use(page, link(page, name))
            expect(page.get_by_role("heading", name=name, exact=True)).to_be_visible()
            expect(page.get_by_role("heading", name="switched off")).to_be_visible()
        expect(lesson).to_be_visible()

        use(page, link(page, "Open Settings"))
        use(page, reading)
        expect(reading).to_be_checked()
        use(page, link(page, "Usage"))
        expect(page.locator(".plot.cost .mark")).to_have_count(4)
        use(page, link(page, "Codex"))
        expect(page.get_by_text("No usage to show")).to_be_visible()


def test_apply_refuses_a_file_that_changed_since_the_preview(visit, expect, target):
    with visit("ui") as (page, _):
        button(page, "Find struggling sessions").click()
        link(card(page, "draft", "python3"), "Accept").click()
        page.get_by_label("Rule").fill(RULE)
        expect(page.locator(".diff").first).to_contain_text(RULE)
        target.write_bytes(b"Rewritten meanwhile.\n")
        button(page, "Apply").click()
        expect(page.get_by_role("alert")).to_contain_text("changed since the preview")
        expect(page.get_by_label("Rule")).to_have_value(RULE)
        expect(page.locator(".diff").first).to_contain_text("Rewritten meanwhile.")
        assert target.read_bytes() == b"Rewritten meanwhile.\n"


def test_a_rule_typed_before_the_script_has_come_is_previewed(visit, expect, target):
    with visit("ui") as (page, _):
        button(page, "Find struggling sessions").click()
        held = []
        page.route("**/panel.js", lambda route: held.append(route))
        link(card(page, "draft", "python3"), "Accept").click()
        page.get_by_label("Rule").fill(RULE)
        while not held:
            page.wait_for_timeout(10)
        held.pop().continue_()
        expect(page.locator(".diff").first).to_contain_text(RULE)


def test_a_long_search_shows_progress_and_then_its_findings(browser, expect, target, monkeypatch):
    gates, look_back = [threading.Event() for _ in range(3)], reflect.look_back

    def slow(scope, here, *, top, progress):
        for done, gate in zip((1, 2, 4), gates, strict=True):
            progress(done, 4)
            gate.wait()
        return look_back(scope, here, top=top)

    monkeypatch.setattr(reflect, "look_back", slow)
    with running(target.parent) as address, browser.new_page() as page:
        page.goto(address)
        button(page, "Find struggling sessions").click()
        for share, gate in zip((0.25, 0.5), gates[:2], strict=True):
            expect(page.get_by_role("progressbar")).to_have_js_property("value", share)
            gate.set()
        expect(page.get_by_role("heading", name="Going through the sessions")).to_be_visible()
        expect(page.get_by_role("progressbar")).to_have_js_property("position", -1)  # not full
        gates[2].set()
        expect(page.locator(".ranked")).to_have_count(4)
        expect(page.get_by_role("status")).to_contain_text("Top 4 of 4")
        expect(button(page, "Find struggling sessions")).to_be_focused()


def test_it_works_without_scripts(visit, expect, target):
    with visit("ui", java_script_enabled=False) as (page, _):
        button(page, "Find struggling sessions").click()
        link(card(page, "draft", "python3"), "Accept").click()
        page.get_by_label("Rule").fill(RULE)
        button(page, "Update the diff").click()
        expect(page.locator(".diff").first).to_contain_text(RULE)
        button(page, "Apply").click()
        expect(card(page, "lesson", "Always run")).to_be_visible()
    assert RULE in target.read_text(encoding="utf-8")


def test_markup_in_a_transcript_is_shown_as_text(visit, expect, home, project):
    markup = "<img src=x onerror=alert(1)><script>alert(2)</script>" + "W" * 200
    write_session(home, project, "one", [(markup, markup, 1)], prompt=markup)
    with visit("ui", viewport={"width": 360, "height": 740}) as (page, _):
        button(page, "Find struggling sessions").click()
        expect(page.locator(".ranked h3")).to_have_text(markup)
        link(page, "Open trajectory").click()
        expect(page.locator(".step.failed .action")).to_have_text(markup)
        expect(page.locator("main img, main script")).to_have_count(0)
        assert width(page) <= 360


def test_a_page_says_when_the_panel_has_stopped(visit, expect, project):
    with visit("ui") as (page, process):
        process.terminate()
        process.wait()
        button(page, "Find struggling sessions").click()
        expect(page.get_by_role("alert")).to_contain_text("The panel has stopped")


def test_the_demo_fills_every_page_and_each_fits_a_phone(visit, expect):
    with visit("demo", "--ui", viewport={"width": 360, "height": 740}) as (page, _):
        for name, content in [
            ("Usage", ".plot .mark"),
            ("Experience", ".task"),
            ("Settings", ".switch"),
            ("Reflect", ".ranked"),
        ]:
            link(page, name).click()
            expect(page.locator(content).first).to_be_visible()
            assert width(page) <= 360
        expect(page.locator(".lesson").first).to_contain_text("suggest that it helped")

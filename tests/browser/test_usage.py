"""The Usage page in Chromium."""

from datetime import datetime

import pytest

from browsing import button, link
from hardwon_testkit.transcripts import Claude

pytestmark = pytest.mark.browser

TITLE = "Round the total of the cart " + "once_and_for_all_" * 5


@pytest.mark.parametrize("width", [320, 1280])
def test_a_range_is_typed_and_survives_a_visit_to_a_session(tab, expect, project, width):
    for day, title in (("2026-02-10", TITLE), ("2026-03-10", "Later")):
        Claude(project, start=datetime.fromisoformat(day).timestamp()).prompt(title).reply().write()
    page = tab("usage", viewport={"width": width, "height": 800})
    page.get_by_label("From", exact=True).fill("2026-02-01")
    page.get_by_label("To", exact=True).fill("2026-02-28")
    button(page, "Show").click()
    dates = page.get_by_role("heading", name="1 Feb 2026 to 28 Feb 2026")
    expect(dates).to_be_visible()
    expect(link(page, "Later")).to_have_count(0)
    page.wait_for_load_state()
    assert page.evaluate("document.documentElement.scrollWidth") == width
    link(page, TITLE).click()
    expect(page.get_by_role("heading", name=TITLE)).to_be_visible()
    page.locator("a.back").click()
    expect(dates).to_be_visible()

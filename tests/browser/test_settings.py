"""Settings, where what is sent depends on the browser."""

import pytest

from hardwon_cli.settings import Settings, load_settings

pytestmark = pytest.mark.browser


def test_a_typed_holdout_is_saved_by_enter_and_by_any_switch(tab, expect):
    page = tab("settings")
    holdout, alerts = page.get_by_label("Holdout"), page.get_by_role("switch", name="Alerts")
    holdout.clear()
    holdout.press_sequentially("0,1")
    holdout.press("Enter")
    expect(holdout).to_have_value("0.1")
    assert load_settings() == Settings(holdout=0.1)
    holdout.fill("0.3")
    alerts.click()
    expect(alerts).not_to_be_checked()
    assert load_settings() == Settings(holdout=0.3, alerts=False)


def test_the_demo_says_that_its_settings_are_not_the_users(visit, expect, home):
    with visit("demo", "--ui") as (page, _):
        page.get_by_role("link", name="Settings").click()
        context = page.get_by_role("switch", name="Context")
        context.click()
        expect(context).not_to_be_checked()
        expect(page.locator("main")).to_contain_text("This is the demo")
        expect(page.locator("main")).not_to_contain_text("config.toml")
    assert not (home / ".hardwon").exists()

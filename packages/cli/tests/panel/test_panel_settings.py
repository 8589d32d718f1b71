"""The Settings page."""

import pytest

from hardwon_cli.settings import change_setting, load_settings


@pytest.mark.parametrize(("typed", "saved"), [("0.25", 0.25), ("0,1", 0.1), (" ,5", 0.5)])
def test_a_holdout_is_saved_with_the_switch_that_was_pressed(visitor, typed, saved):
    page = visitor.post("set", shown="0", holdout=typed, alerts="false")
    assert (load_settings().holdout, load_settings().alerts) == (saved, False)
    assert page.field("shown") == str(saved)


@pytest.mark.parametrize("typed", ["7", "1,000", "0,1,2", "10%", "nan"])
def test_a_bad_holdout_is_refused_and_stays_in_its_field(visitor, typed):
    page = visitor.post("set", shown="0", holdout=typed, alerts="false")
    assert "The switch was saved, but holdout must be a number from 0 to 1" in page.text
    assert (load_settings().holdout, load_settings().alerts) == (0, False)
    assert f'value="{typed}"' in page.html


def test_a_switch_keeps_what_was_set_elsewhere(visitor):
    change_setting("holdout", "0.3")
    change_setting("projects", "/old/shop=/shop")
    page = visitor.post("set", shown="0", holdout="0", context="false")
    assert (load_settings().holdout, load_settings().projects) == (0.3, {"/old/shop": "/shop"})
    assert "/old/shop counts for /shop" in page.text
    assert "rule still reaches the agent" in page.text


def test_a_setting_can_still_be_sent_by_name(visitor):
    assert "from 0 to 1, not '7'" in visitor.post("set", name="holdout", value="7").text
    assert 'value="0.25"' in visitor.post("set", name="holdout", value="0.25").html


def test_a_broken_file_is_named_on_a_page_that_still_shows_the_settings(visitor, home):
    (home / ".hardwon").mkdir()
    (home / ".hardwon" / "config.toml").write_text("holdout = [", encoding="utf-8")
    for name in ("", "usage", "settings"):
        assert "config.toml: it is not valid TOML" in visitor.get(name).text
    page = visitor.post("set", alerts="false")
    assert (page.status, page.html.count(" disabled")) == (200, 5)
    assert (home / ".hardwon" / "config.toml").read_text(encoding="utf-8") == "holdout = ["


def test_a_folder_that_cannot_be_written_is_named(visitor, home):
    (home / ".hardwon").touch()  # unlike a mode, this stops root too
    page = visitor.post("set", shown="0", holdout="0.2", alerts="false")
    assert page.text.count("config.toml cannot be written") == 1
    assert ("Saved" in page.text, 'value="0.2"' in page.html) == (False, True)

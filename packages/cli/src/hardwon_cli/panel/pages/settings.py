"""Settings: the same ones as in `hardwon config`."""

from hardwon_cli.errors import Refusal
from hardwon_cli.panel.replies import Fields, Notice, Page, Redirect
from hardwon_cli.panel.state import Panel
from hardwon_cli.settings import HELP, Settings, change_setting, load_settings, settings_path

_SWITCHES = ("read_transcripts", "context", "alerts")
_MAX_TYPED_CHARS = 40


def show(panel: Panel, fields: Fields) -> Page:
    try:
        settings, fault = load_settings(), ""
    except Refusal as refusal:
        settings, fault = Settings(), str(refusal)
    values = {
        "settings": settings,
        "fault": fault,
        "typed": fields.get("holdout", "")[:_MAX_TYPED_CHARS],
        "help": HELP,
        "file": settings_path(),
        "is_demo": panel.is_demo,
    }
    return Page("settings", values)


def change(panel: Panel, fields: Fields) -> Redirect:
    """Save the switch that was pressed and any holdout that was typed, each by itself."""
    changes = {name: fields[name] for name in _SWITCHES if name in fields}
    if fields.get("holdout") != fields.get("shown"):  # or another tab's change would be undone
        changes["holdout"] = fields.get("holdout", "")
    if "name" in fields:
        changes[fields["name"]] = fields.get("value", "")
    faults = {name: fault for name, text in changes.items() if (fault := _save(name, text))}
    if len(faults) < len(changes):
        panel.may_read()  # stops a search that is under way, if reading was just switched off
    if not faults:
        return Redirect("settings", {}, Notice("Saved."))
    said = " ".join(dict.fromkeys(faults.values()))
    said = said if len(faults) == len(changes) else f"The switch was saved, but {said}"
    typed = {"holdout": changes["holdout"][:_MAX_TYPED_CHARS]} if "holdout" in faults else {}
    return Redirect("settings", typed, Notice(said, refused=True))


def _save(name: str, text: str) -> str:
    """Returns why it could not be saved, or nothing."""
    is_decimal = name == "holdout" and text.strip().startswith(("0,", ","))
    try:
        change_setting(name, text.replace(",", ".", 1) if is_decimal else text)
    except Refusal as refusal:
        return str(refusal)
    except OSError as error:
        return (
            f"`{settings_path()}` cannot be written: {error.strerror or error}."
            " Check the permissions of its folder, or set `HARDWON_HOME` to another."
        )
    return ""

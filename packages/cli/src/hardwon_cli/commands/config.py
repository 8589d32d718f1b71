"""`hardwon config`."""

import json
from typing import Annotated

import typer

from hardwon_cli import settings
from hardwon_cli.commands.output import AsJson, emit, emit_json


def config(
    key: Annotated[str | None, typer.Argument(help="The setting to read or change.")] = None,
    value: Annotated[str | None, typer.Argument(help="Its new value.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the settings, read one, or change one. They hold for every project.

    Example: hardwon config read_transcripts false

    Example: hardwon config projects '~/scratch/shop-*=~/shop'
    """
    if key and key.startswith("-"):
        raise typer.BadParameter(f"No such option: {key}")
    names = settings.Settings._fields if key is None else (settings.setting_name(key),)
    current = (
        settings.load_settings() if value is None else settings.change_setting(names[0], value)
    )
    values = {name: getattr(current, name) for name in names}
    if as_json:
        emit_json(values)
    elif key and value is None:
        emit(json.dumps(values[names[0]], ensure_ascii=False))
    else:
        for name in names:
            emit(f"{name} = {json.dumps(values[name], ensure_ascii=False)}", style="bold")
            emit(settings.HELP[name], indent=4, style="dim")

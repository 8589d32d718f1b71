"""The kinds of lesson. Each name in `DraftKind` is a module here, which defines `KIND`."""

from functools import cache
from importlib import import_module
from typing import get_args

from hardwon_reflect._drafting.sightings import Kind
from hardwon_reflect.records import DraftKind


@cache
def kinds() -> dict[DraftKind, Kind]:
    return {name: import_module(f"{__name__}.{name}").KIND for name in get_args(DraftKind)}

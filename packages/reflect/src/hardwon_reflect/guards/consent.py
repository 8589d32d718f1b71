"""Which guards this user has switched on. It is kept in the home folder, out of a clone's reach."""

import json
import os
from collections.abc import Mapping
from typing import NamedTuple

from hardwon_reflect.errors import ReflectError
from hardwon_reflect.guards import CONSENT_FILE
from hardwon_reflect.guards.triggers import Trigger, read_triggers

VERSION = 1


class Agreement(NamedTuple):
    """It holds only while the lesson's file has this very rule and these very triggers."""

    rule: str
    triggers: tuple[Trigger, ...]


def read_consent(folder: str) -> dict[str, Agreement]:
    """By the lesson's id."""
    path = os.path.join(folder, CONSENT_FILE)
    try:
        with open(path, "rb") as file:
            stored = json.load(file)
        if stored["version"] > VERSION:
            raise ReflectError(f"A newer hardwon wrote {path}, so upgrade hardwon.")
        return {
            lesson: Agreement(str(guard["rule"]), read_triggers(guard["triggers"]))
            for lesson, guard in stored["guards"].items()
        }
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        raise ReflectError(
            f"Cannot read {path}, so its guards are off. Delete it, and switch them on again."
        ) from None


def consent_file(guards: Mapping[str, Agreement]) -> bytes | None:
    """The file's content, or None if it has no reason to exist."""
    stored = {
        lesson: {"rule": rule, "triggers": [trigger.fields for trigger in triggers]}
        for lesson, (rule, triggers) in sorted(guards.items())
    }
    text = json.dumps({"version": VERSION, "guards": stored}, indent=1)
    return f"{text}\n".encode() if guards else None

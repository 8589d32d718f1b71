"""What a check reports."""

from typing import NamedTuple

UPGRADE = "Upgrade hardwon, for example with `uv tool upgrade hardwon`."


class Checkup(NamedTuple):
    subject: str
    text: str
    fix: str = ""  # empty if all is well

    @property
    def ok(self) -> bool:
        return not self.fix

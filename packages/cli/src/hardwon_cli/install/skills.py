"""The skill with which the user has their agent propose lessons. Its files are in `skill/`."""

from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import ClassVar

from hardwon_cli.install.jsonc import line_end
from hardwon_cli.install.parts import Part

SKILL = "hardwon-reflect"
_MARK = "Written by `hardwon install`."


@dataclass(frozen=True)
class SkillFile(Part):
    """A whole file. One that lacks our mark is the user's own, and stays as it is."""

    source: str = "SKILL.md"
    optional: ClassVar[bool] = True

    @classmethod
    def under(cls, agent_folder: Path, source: str = "SKILL.md") -> "SkillFile":
        return cls(agent_folder / "skills" / SKILL / source, source)

    def add(self, text: str) -> str:
        if text and _MARK not in text:
            return text
        source = resources.files(__package__) / "skill" / self.source
        return source.read_text(encoding="utf-8").replace("\n", line_end(text))

    def remove(self, text: str) -> str:
        return "" if _MARK in text else text

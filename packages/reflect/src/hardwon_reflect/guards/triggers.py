"""Which commands a guard stops. A trigger is data, never a pattern: lessons come with clones."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from hardwon_reflect.guards.shapes import SHAPES, StepPlace
from hardwon_transcripts.commands import programs
from hardwon_transcripts.shell import Step, parse, parse_through_shells, program_name

MAX_TRIGGERS = 20  # of one guard

_ELSEWHERE = ("docker", "docker-compose", "podman", "kubectl", "ssh")  # run it on another system
_WRAPPERS = {
    "time": 1,
    "nohup": 1,
    "env": 1,
    "sudo": 1,
    "timeout": 2,
}  # with the words that each takes up
# After one of these, a program that was missing may well be there.
_PREPARING = ("which", "type", "command", "source", ".", "conda", "nvm", "eval")


class Trigger(NamedTuple):
    """One way to make the mistake. All that it names must hold for one step of a command."""

    command: str = ""  # a program, then any subcommands, then any options and their values
    without: tuple[str, ...] = ()  # the step has none of these options or variables
    outside: str = ""  # the step runs in any folder of the project but this one
    any_runner: bool = False  # also behind a runner or a path, as in `uv run pytest`
    shape: str = ""  # a key of `SHAPES`

    @classmethod
    def of(cls, fields: object) -> "Trigger":
        """From a lesson file or from JSON. Raises ValueError for what is not wholly understood."""
        if not isinstance(fields, dict) or not fields.keys() <= set(cls._fields):
            raise ValueError(f"a trigger may have only {', '.join(cls._fields)}")
        command, outside, shape = (fields.get(key, "") for key in ("command", "outside", "shape"))
        without, runner = fields.get("without", ()), str(fields.get("any_runner", False)).lower()
        if not isinstance(without, list | tuple) or runner not in ("true", "false"):
            raise ValueError("`without` should be a list, and `any_runner` true or false")
        texts = (command, outside, shape, *without)
        if not all(isinstance(text, str) and text.isprintable() for text in texts):
            raise ValueError("a trigger's values should each be a line of text")
        if (shape and shape not in SHAPES) or not (shape or command.strip()):
            raise ValueError(f"a trigger needs a command, or a shape: {', '.join(SHAPES)}")
        return cls(" ".join(command.split()), tuple(without), outside, runner == "true", shape)

    @property
    def fields(self) -> dict[str, object]:
        """Those that are set. `of` reads them back."""
        return {key: value for key, value in self._asdict().items() if value}

    @property
    def description(self) -> str:
        is_bare = not (self.any_runner or " " in self.command)
        parts = [f"{'bare ' * is_bare}`{self.command}`"] if self.command else []
        parts += [f"{'with ' * len(parts)}{SHAPES[self.shape].description}"] if self.shape else []
        parts += ["without " + " or ".join(f"`{w}`" for w in self.without)] if self.without else []
        folder = "the project's root" if self.outside == "." else f"`{self.outside}`"
        return " ".join([*parts, *([f"outside {folder}"] if self.outside else [])])

    def may_match(self, command: str) -> bool:
        """A quick look at the text. Most commands go no further."""
        if not all(word in command for word in self.command.split() if not _is_letter(word)):
            return False
        return not self.shape or re.search(SHAPES[self.shape].clue, command) is not None

    def matches(self, command: str, folder: str | None, exists: Callable[[str], bool]) -> bool:
        """`folder` and the paths that `exists` takes are from the project's root."""
        if not self.may_match(command):
            return False
        # A shape is about this shell's syntax, not about an inner shell's.
        steps = parse_through_shells(command) if self.command else parse(command)
        return any(self._fits(*pair) for pair in _sites(steps, folder, exists))

    def _fits(self, step: Step, site: StepPlace) -> bool:
        if self.outside and site.folder in (self.outside, None):
            return False
        if self.command and not self._is_run_by(step, site):
            return False
        return not self.shape or SHAPES[self.shape].fits(step, site)

    def _is_run_by(self, step: Step, site: StepPlace) -> bool:
        program, *wanted = self.command.split()
        arguments = _arguments(step, program, self.any_runner)
        if arguments is None or "--help" in arguments:
            return False
        variables = [*step.env, *(w for s in site.earlier for w in _exported(s))]
        if not (wanted or self.any_runner) and _is_provided_for(step, site, variables):
            return False
        if ("2>", "/dev/null") in step.redirects and step.hidden:  # it is allowed to fail
            return False
        count = next((n for n, word in enumerate(wanted) if word[0] == "-"), len(wanted))
        given = _given([*step.argv, *variables])
        return (
            _starts_with(arguments, wanted[:count])
            and _given(arguments).issuperset(wanted[count:])
            and given.isdisjoint(self.without)
        )


def read_triggers(items: object) -> tuple[Trigger, ...]:
    """A guard as a lesson file or the consent holds it. Raises ValueError with the cause."""
    if not isinstance(items, list | tuple) or len(items) > MAX_TRIGGERS:
        raise ValueError(f"it should be a list of at most {MAX_TRIGGERS} triggers")
    return tuple(item if isinstance(item, Trigger) else Trigger.of(item) for item in items)


def described(triggers: Sequence[Trigger]) -> str:
    return ", or ".join(trigger.description for trigger in triggers)


def _sites(
    steps: list[Step], folder: str | None, exists: Callable[[str], bool]
) -> Iterator[tuple[Step, StepPlace]]:
    earlier: list[Step] = []
    for step in steps:
        yield step, StepPlace(folder, exists, earlier)
        earlier.append(step)
        if step.argv[:1] in (["cd"], ["pushd"]):
            target = step.argv[-1] if step.argv[1:] and not step.subshells else "~"
            known = folder is not None and re.fullmatch(r"[\w.][\w./ -]*", target)
            folder = posixpath.normpath(f"{folder}/{target}") if known else None
            folder = None if folder and folder.startswith("..") else folder


def _arguments(step: Step, program: str, any_runner: bool) -> list[str] | None:
    """What the step hands to `program`, or None if it does not run that."""
    argv = step.argv
    while argv and argv[0] != program and (argv[0] in _WRAPPERS or "=" in argv[0]):
        argv = argv[_WRAPPERS.get(argv[0], 1) :]
    if argv[:1] == [program]:
        return argv[1:]
    names = [program_name(word) for word in argv]
    if not any_runner or program not in names or names[0] in _ELSEWHERE:
        return None
    is_run = names[0] == program or program in programs(" ".join(step.words))
    return argv[names.index(program) + 1 :] if is_run else None


def _exported(step: Step) -> list[str]:
    return step.argv[1:] if step.argv[:1] == ["export"] else [] if step.argv else step.env


def _is_provided_for(step: Step, site: StepPlace, variables: list[str]) -> bool:
    """Whether the command allows for a missing program: it looks for it, or has a fallback."""
    prepared = any(other.argv[0] in _PREPARING for other in site.earlier if other.argv)
    return prepared or step.operator == "||" or any(v.startswith("PATH=") for v in variables)


def _starts_with(arguments: list[str], subcommands: list[str]) -> bool:
    """Options may stand before a subcommand, each with a value."""
    left, after_option = list(subcommands), False
    for word in arguments:
        if left and word == left[0]:
            del left[0]
        elif not (word.startswith("-") or after_option):
            break
        after_option = word.startswith("-") and "=" not in word
    return not left


def _given(words: list[str]) -> set[str]:
    """With the parts of `--json=a,b`, and the letters of `-rf`."""
    given = {part for word in words for part in (word, *re.split("[=,]", word))}
    clusters = (word[1:] for word in words if re.fullmatch(r"-[A-Za-z]{2,4}", word))
    return given | {f"-{letter}" for cluster in clusters for letter in cluster}


def _is_letter(word: str) -> bool:
    return len(word) == len("-x") and word[0] == "-"

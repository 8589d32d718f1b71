"""A shell call as the programs that it starts, in a form in which two calls can be compared."""

import posixpath
import re
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from hardwon_transcripts.attribution import relative_path
from hardwon_transcripts.commands import categorize, programs
from hardwon_transcripts.events import Category, ToolCall
from hardwon_transcripts.sessions import Session
from hardwon_transcripts.shell import Step, parse_through_shells, program_name

_SCENERY = {"echo", "printf", "true", ":", "sleep", "pwd", "set", "exit", "wait", "date", "clear"}
_TIMERS = {"time": 1, "nohup": 1, "timeout": 2}  # with the number of words that each takes up
# These change what is printed, never whether a command works.
_COSMETIC = (
    r"-v+|-q+|--(?:verbose|quiet|silent|debug|(?:no-)?(?:color|progress|audit|fund)|tb|reporter"
    r"|loglevel|stacktrace|console)(?:=.*)?"
)
_HAVE_SUBCOMMANDS = {
    "git", "gh", "npm", "pnpm", "yarn", "bun", "deno", "pip", "pip3", "uv", "poetry", "conda",
    "cargo", "rustup", "go", "make", "just", "task", "docker", "docker-compose", "podman",
    "kubectl", "helm", "terraform", "mvn", "gradle", "gradlew", "dotnet", "bundle", "rails", "rake",
    "composer", "mix", "swift", "flutter", "apt", "apt-get", "brew", "ruff", "prisma", "manage.py",
}  # fmt: skip
_CONTAINERS = ("docker", "podman", "kubectl")  # their options are not those of what runs inside
_HAVE_MORE = {"run", "compose", "mod", "submodule", "pr", "issue", "pip", "buildx", "tool"}
_DEEP_COMMANDS = {"gh": 2, "aws": 2, "az": 4, "gcloud": 4}  # with their most subcommands
INTERPRETERS = r"python[\d.]*|node|ruby|perl|php|tsx|ts-node|(?:ba|z)?sh"


class Invocation(NamedTuple):
    argv: tuple[str, ...]
    words: tuple[str, ...]  # `argv` as it was typed
    env: tuple[str, ...]
    folder: str | None  # from the project's root; None outside it
    category: Category
    program: str  # what does the work: pytest, for `uv run pytest`
    inline: str  # the script that it runs, if that is part of the command
    muted: bool  # neither its exit code nor its errors show, so it may have failed

    @property
    def name(self) -> str:
        return program_name(self.argv[0])

    @property
    def family(self) -> str:
        """The program without its version: pip, for `pip3`."""
        return self.name if self.name.startswith(_CONTAINERS) else unversioned(self.program)

    @property
    def runs_script(self) -> bool:
        """Whether its arguments go to a script, and so are that script's input."""
        return bool(re.search(rf"(?:^|[ /])(?:{INTERPRETERS}) \S+\.\w+$", self.head))

    @property
    def head(self) -> str:
        """What people would call it, such as `git push`, `npm run build` or `python app.py`."""
        names = [program_name(word) for word in self.argv]
        end = names.index(self.program) + 1 if self.program in names else 1
        if names[0].startswith(_CONTAINERS):
            end = 1
        following = [*self.argv[end : end + 2], "", ""]
        if re.fullmatch(INTERPRETERS, names[end - 1]) and re.search(r"^[^-].*\.\w+$", following[0]):
            end += 1
        elif names[end - 1] in _HAVE_SUBCOMMANDS and _is_verb(following[0]):
            end += 2 if following[0] in _HAVE_MORE and _is_verb(following[1]) else 1
        return " ".join(self.words[:end])

    @property
    def verbs(self) -> tuple[str, ...]:
        """The program and its subcommands, without a runner: `gh pr diff`, or just `pytest`."""
        start = self._start
        name = program_name(self.argv[start])
        following = self.argv[start + 1 : start + 1 + _DEEP_COMMANDS.get(name, 0)]
        if name not in _DEEP_COMMANDS:
            following = self.argv[start + 1 : len(self.head.split())]
        elif following[:1] == ("api",):
            following = ("api",)
        return name, *takewhile(_is_verb, following)

    @property
    def label(self) -> str:
        return " ".join(self.verbs)

    @property
    def own_words(self) -> tuple[str, ...]:
        """What follows `verbs`."""
        return self.argv[self._start + len(self.verbs) :]

    @property
    def _start(self) -> int:
        names = [program_name(word) for word in self.argv]
        inside = names[0].startswith(_CONTAINERS) or self.program not in names
        return 0 if inside else names.index(self.program)


def invocations(call: ToolCall, session: Session) -> list[Invocation]:
    """Without `cd` and `export`, which are folded in, and without `echo` and pipe filters."""
    found = []
    folder = relative_path(call.cwd or session.cwd, session)
    exported: list[str] = []
    parsed = steps(call.command)
    for step in parsed:
        name = program_name(step.argv[0]) if step.argv else ""
        looks_up = step.argv[:1] in (["which"], ["type"]) or step.argv[:2] == ["command", "-v"]
        if name in ("cd", "pushd"):
            folder = _enter(folder, step.argv[-1] if step.argv[1:] else "~", session)
        elif name in ("export", ""):
            exported += [*step.env, *step.argv[1:]]
        elif name not in _SCENERY and not step.captured and not looks_up:
            invocation = _invocation(
                step, (*exported, *step.env), folder, None if parsed[1:] else call
            )
            if not (step.piped and (name == "tee" or invocation.category in ("read", "search"))):
                found.append(invocation)
    return found


# A failed command and its retry are each looked at in two ways.
steps = lru_cache(2)(parse_through_shells)


def unversioned(program: str) -> str:
    return program.rstrip("0123456789.")


def is_flag(word: str) -> bool:
    return len(word) > 1 and word[0] in "-+"


def _invocation(
    step: Step, env: tuple[str, ...], folder: str | None, whole: ToolCall | None
) -> Invocation:
    """`whole` is the call, if the step is all of it and so has been classified already."""
    pairs = list(zip(step.argv, step.words, strict=True))
    if step.argv[0] == "env" and step.argv[1:]:
        env += tuple(takewhile(lambda word: "=" in word, step.argv[1:]))
    pairs = pairs[_TIMERS.get(step.argv[0], 0) :] or pairs
    text = " ".join(word for _, word in pairs)
    category, names = (
        (whole.category, whole.programs) if whole else (categorize(text), programs(text))
    )
    # To `grep` and `docker`, among others, these letters mean something else.
    if category in ("test", "build", "lint", "install"):
        pairs = pairs[:1] + [pair for pair in pairs[1:] if not re.fullmatch(_COSMETIC, pair[0])]
    argv, words = zip(*pairs, strict=True)
    program = names[-1] if names else program_name(argv[0])
    has_script = re.fullmatch(INTERPRETERS, program) and (step.stdin or {"-c", "-e"} & {*argv})
    inline = (step.stdin or max(argv, key=len)) if has_script else ""
    muted = step.hidden and ("2>", "/dev/null") in step.redirects
    return Invocation(argv, words, env, folder, category, program, inline, muted)


def _enter(folder: str | None, target: str, session: Session) -> str | None:
    if re.match(r"[/\\~]|\w:", target):
        return relative_path(target, session)
    if folder is None or target == "-" or "$" in target:
        return None
    entered = posixpath.normpath(posixpath.join(folder, target))
    return None if entered.startswith("..") else entered


def _is_verb(word: str) -> bool:
    return re.fullmatch(r"[a-z][\w:-]*", word) is not None

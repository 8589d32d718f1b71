"""A failed command, and what its output says about the kind of failure."""

import re
from collections.abc import Iterable
from functools import cached_property

from hardwon_redact import find, redact
from hardwon_reflect._fixes.invocations import Invocation, invocations, steps
from hardwon_transcripts.env_files import shows_env_file
from hardwon_transcripts.events import ToolCall
from hardwon_transcripts.results import hides_failure
from hardwon_transcripts.sessions import Session
from hardwon_transcripts.signatures import error_line, error_signature, silent_signature

_EDGE_CHARS = 4000  # tools say what went wrong at the start or at the end

# These only pass on that what they started has failed.
_WRAPPERS = r"(?m)^.*(?:ERROR conda\.cli|ELIFECYCLE|ERROR task failed).*$"

# What an error line says.
_SHELL_SYNTAX = (
    r"syntax error(?: near|:)|parse error near|no matches found|bad pattern|event not found"
    r"|unknown file attribute|number expected|bad substitution"
)
_NO_PROGRAM = (
    r"command not found|: not found|not recognized as|\bshim\b|executable file not found"
    r"|failed to spawn"
)
_NO_FILE = (
    r"no such file|(?:file|directory|path) not found|cannot access|does not exist"
    r"|can't open file|cannot find the (?:file|path)|did not match any file"
)
_NO_PROJECT = (
    r"(?:not find|no|missing) \W?(?:\w+\.(?:toml|json|mod)|makefile|pom|gemfile|configuration file)"
    r"|main module|not a git repo|no_pkg_manifest|directory not found"
)
_USAGE = (
    r"missing script|no rule to make|is not a \w+ command|permission denied|^usage:"
    r"|(?:unknown|unrecognized|invalid|illegal|unexpected|no such)"
    r" (?:option|argument|flag|shorthand|command|subcommand)"
)
_ENVIRONMENT = (
    r"no module named|cannot find (?:module|package)|econnrefused|connection refused"
    r"|no required module|missing go.sum|no go files|\[setup failed\]"
    r"|import statement outside a module|\.h(?:pp)?(?:: no such file|' file not found)"
)
_WANTING = (
    r"\b(?:no|not|only|must|need)\b|n't|cannot|unable|failed to|missing|require|specify|exclude"
    r"|un(?:defined|known|supported|resolved|bound module)|notfound|incompatible"
    r"|denied|invalid|ambiguous|setup failed"
)
_TRANSIENT = (
    r"timed? ?out|econnreset|eai_again|\benotfound|connection reset|could not resolve host"
    r"|temporary failure|temporarily|rate limit|too many requests|\b429\b"
    r"|(?:error|status|http)\W+e?50[234]"
    r"|network (?:error|is unreachable)|socket hang up|\.lock'?: file exists|could not get lock"
    r"|npm err\S+ network|address already in use|eaddrinuse|already allocated"
)
_TALLY = (
    r"\d+ (?:failed|errors?|problems?|previous|issues)|^fail\b|errors were|exited|error trace"
    r"|error context|error:? ts\d|imported and not used|expecting value|assertionerror"
)
# What an output says anywhere, if the tests ran and failed, or a compiler or linter objected.
_VERDICT_WORDS = (
    "Assertion", "assert ", "assertion ", "--- FAIL", "test result: FAILED",
    "panicked at", "SyntaxError", "error TS", "error[E", "ould reformat", "style issues",
    "✕", "✗", "✘",
)  # fmt: skip
_VERDICT_COUNTS = (
    r"[1-9]\d* (?:failed|failing|failures?|problems?)\b",
    r"\nFAIL(?!ED: )",  # with the colon, it is a tool that gave up
    r"Found [1-9]\d* error",
    r"\n\S+\.\w+:\d+:\d+: ",
)
_SPECIALS = {
    "parentheses": "()",
    "square brackets": "[]",
    "wildcards": "*",
    "`?` or `&`": "?&",
    "`$`, `!` or a backtick": "$!`",
    "`<`, `>`, `|` or `;`": "<>|;",
    "braces": "{}",
    "spaces": " ",
}


class Failure:
    """Its text is as recorded: whatever is made of it has yet to be redacted."""

    def __init__(
        self, call: ToolCall, session: Session, parsed: dict[int, list[Invocation]]
    ) -> None:
        """`parsed` is shared by a session's failures, which look at the same later calls."""
        self._parsed = parsed
        self.call = call
        self.session = session
        self.error = error_line(call.output)
        self.cause = _signature(call, self.error)
        """The redacted signature of the error itself. Empty if no line reads like one."""
        self.signature = self.cause or redact(silent_signature(call.programs))
        """The one that a hook makes of this failure, and that lessons are stored under."""
        self.output = edges(call.output)
        if re.search(_WRAPPERS, self.error):
            inner = call._replace(output=re.sub(_WRAPPERS, "", self.output))
            self.error = error_line(inner.output)
            self.cause = _signature(inner, self.error)
        self._lowered = self.error.lower()

    def steps_of(self, call: ToolCall) -> list[Invocation]:
        """Of any call of the same session."""
        if id(call) not in self._parsed:
            self._parsed[id(call)] = invocations(call, self.session)
        return self._parsed[id(call)]

    def next_failure(self, call: ToolCall) -> "Failure":
        return Failure(call, self.session, self._parsed)

    @property
    def steps(self) -> list[Invocation]:
        return self.steps_of(self.call)

    @cached_property
    def culprit(self) -> Invocation | None:
        """The step that most likely failed."""
        named = [step for step in self.steps if self.names(step.name) or self.names(step.program)]
        named.sort(key=lambda step: step.name != self.missing)
        working = [step for step in self.steps if step.category not in ("read", "search")]
        return next(iter(named or working[-1:] or self.steps), None)

    @cached_property
    def missing(self) -> str:
        """The name of the program that was not found."""
        return self.signature.partition("command not found: ")[2]

    @cached_property
    def is_shell_syntax(self) -> bool:
        return self._says(_SHELL_SYNTAX)

    @cached_property
    def lacks_program(self) -> bool:
        return self._says(_NO_PROGRAM)

    @cached_property
    def lacks_file(self) -> bool:
        return self._says(_NO_FILE)

    @cached_property
    def is_misplaced(self) -> bool:
        """Whether it did not find what it works on, as happens in the wrong folder."""
        return self.lacks_file or self._says(_NO_PROJECT)

    @cached_property
    def wants_something(self) -> bool:
        """Whether it asks for something, which an option or an installation could supply."""
        return self._says(_WANTING)

    @cached_property
    def is_misuse(self) -> bool:
        return self._says(_USAGE)

    @cached_property
    def never_ran(self) -> bool:
        """Whether it stopped before it came to the project's code, so that no edit could help."""
        stopped = self.is_shell_syntax or self.lacks_program or self.is_misuse
        return stopped and not self.is_verdict

    @cached_property
    def is_verdict(self) -> bool:
        """Whether the command did its job, and found fault with the code."""
        if self._says(_ENVIRONMENT):
            return False
        text = f"\n{self.output}"
        worded = any(word in text for word in _VERDICT_WORDS)
        return worded or any(re.search(pattern, text) for pattern in _VERDICT_COUNTS)

    @cached_property
    def gist(self) -> str:
        """What cases of one error share. A single line is the error, however calmly it is put."""
        if self.cause or "\n" in self.output.strip() or shows_env_file(self.call):
            return self.cause or self.signature
        return (
            error_signature(f"error: {redact(self.error)}").removeprefix("error:").strip()
            or self.signature
        )

    @cached_property
    def is_tally(self) -> bool:
        """Whether its error, if it shows one, says no more than that something failed."""
        return (
            self.gist == silent_signature(self.call.programs)
            or " " not in self.gist
            or self._says(_TALLY)
        )

    @cached_property
    def is_transient(self) -> bool:
        """Whether it would have passed a moment later, whatever was changed."""
        return self._says(_TRANSIENT) and not self.is_misuse and not self.lacks_program

    @cached_property
    def _unquoted(self) -> str:
        """The kind of character that the shell tripped over, if it did."""
        if not self.is_shell_syntax:
            return ""
        typed = (zip(step.argv, step.words, strict=True) for step in steps(self.call.command))
        text = "".join(word for pairs in typed for bare, word in pairs if bare == word)
        return next((name for name, chars in _SPECIALS.items() if {*chars} & {*text}), "")

    @cached_property
    def subject(self) -> str:
        """What people would call the command that failed."""
        if not (culprit := self.culprit):
            return self.missing or self.call.command
        return self.missing or (culprit.argv[0] if self.lacks_program else culprit.head)

    @cached_property
    def scope(self) -> str:
        """With the signature, it names a draft of this error. Users have stored such names."""
        culprit = self.culprit
        # It does not matter which script or subcommand met an error that speaks for itself.
        speaks = self.signature != silent_signature(self.call.programs)
        if culprit and speaks and not (self.never_ran or self.lacks_file):
            return self.subject if culprit.category == "vcs" else culprit.family
        # What the shell itself objects to is one mistake, whatever the command.
        return self._unquoted or self.subject

    def names(self, word: str) -> bool:
        """Whether the error line has this word in it."""
        return _has_word(self.error, word)

    def mentions(self, word: str) -> bool:
        """Whether the output has this word in it, as a hint or in a complaint."""
        return _has_word(self.output, word)

    def _says(self, pattern: str) -> bool:
        return re.search(pattern, self._lowered) is not None


def failures(commands: Iterable[ToolCall], session: Session) -> list[Failure]:
    parsed: dict[int, list[Invocation]] = {}
    failed = (call for call in commands if call.status == "failed" or hides_failure(call))
    return [Failure(call, session, parsed) for call in failed]


def edges(text: str, size: int = _EDGE_CHARS) -> str:
    return f"{text[:size]}\n{text[-size:]}" if len(text) > 2 * size else text


def _signature(call: ToolCall, error: str) -> str:
    # A signature masks digits and is cut short, after which no secret in it could be recognised.
    if shows_env_file(call):
        return ""
    findings = find(error)
    risky = any(found.is_secret for found in findings)
    signature = error_signature(redact(call.output) if risky else call.output)
    return redact(signature) if findings else signature


def _has_word(text: str, word: str) -> bool:
    found = bool(word) and word in text
    return found and re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text) is not None

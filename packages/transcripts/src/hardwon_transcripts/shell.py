"""Splits a shell command into its simple commands, without running or expanding anything.

The grammar is that of bash and zsh, read leniently: whatever the text, the parser returns what
it understood, in linear time. Windows paths keep their backslashes.
"""

from hardwon_transcripts._commands.words import Scanner, simple_words

# Longer commands are nearly always one huge heredoc, so both ends are kept and the middle is not.
_MAX_CHARS = 50_000
# Deeper nesting is read as plain text, which bounds both recursion and work.
_MAX_DEPTH = 20

_BLANKS = " \t\r"
_OPERATORS = {"&&": "&&", "||": "||", "|&": "|", ";;": ";", "|": "|", "&": "&", ";": ";", "\n": ";"}
_REDIRECTS = ("<<<", "<<-", "&>>", "<<", ">>", "&>", ">&", "<&", ">|", "<>", ">", "<")
_OPENERS = frozenset({"{", "if", "while", "until", "for", "select", "case"})
_CLOSERS = frozenset({"}", "fi", "done", "esac"})
_KEYWORDS = _OPENERS | _CLOSERS | {"then", "elif", "else", "do", "!"}
_BEFORE_SUBSHELL = _KEYWORDS | {"time"}
_POSIX_SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ash", "ksh", "fish"})
_WINDOWS_SHELLS = frozenset({"cmd", "powershell", "pwsh"})


class Step:
    """One simple command. `argv` is empty where it only assigns or redirects."""

    __slots__ = (
        "argv", "background", "captured", "env", "hidden", "operator", "piped", "redirects",
        "stdin", "subshells", "words",
    )  # fmt: skip

    def __init__(self) -> None:
        self.argv: list[str] = []
        self.words: list[str] = []  # `argv` as it was typed, quotes and all
        self.env: list[str] = []  # its NAME=value prefixes
        self.redirects: list[tuple[str, str]] = []  # operator and target, as in ("2>", "log")
        self.stdin = ""  # the text of its heredoc
        self.operator = ""  # what follows it: "&&", "||", ";", "|", "&", or "" at the end
        self.piped = False  # it reads the output of the step before it
        self.captured = False  # it stands in a substitution, so its output is not shown
        self.subshells: tuple[int, ...] = ()  # those around it, by their place in the text
        self.background = False
        self.hidden = False  # the whole command can exit 0 without this step having passed

    def __repr__(self) -> str:
        return f"<Step {' '.join([*self.env, *self.words, self.operator]).strip()}>"


def parse(command: str) -> list[Step]:
    """The simple commands of `command`, in the order in which they run. Never raises."""
    if len(command) > _MAX_CHARS:
        command = f"{command[: _MAX_CHARS // 2]}\n{command[-_MAX_CHARS // 2 :]}"
    # Most are one simple command, which is much quicker without the parser.
    if (words := simple_words(command)) and words[0] not in _KEYWORDS and "=" not in words[0]:
        step = Step()
        step.argv = [word[1:-1] if word[0] in "'\"" else word for word in words]
        step.words = words
        return [step]
    return _Parser(command, 0).read()


def parse_through_shells(command: str) -> list[Step]:
    """As `parse`, but a step that hands a script to a shell is replaced by that script's steps."""
    found = []
    for step in parse(command):
        script = script_of(step.argv)
        found += parse(script) if script else [step]
    return found


def program_name(word: str) -> str:
    """The program that a command's first word names: no folder, no Windows extension."""
    if word.isalnum():
        return word
    name = word.rpartition("/")[2].rpartition("\\")[2]
    return name[:-4].lower() if name[-4:].lower() in (".exe", ".cmd", ".bat") else name


def script_of(argv: list[str]) -> str | None:
    """The script that `argv` hands to a shell, as `bash -lc SCRIPT` does, or None."""
    name = program_name(argv[0]) if argv else ""
    if name in _POSIX_SHELLS:
        for index, word in enumerate(argv[1:-1], 1):
            if word[:1] == "-" and word[1:].isalpha() and "c" in word:
                return argv[index + 1]
            if word[:1] not in ("-", "+") and not argv[index - 1].endswith("o"):
                break  # a script file, whose arguments are its own
    elif name == "eval":
        return " ".join(argv[1:])
    elif name in _WINDOWS_SHELLS:
        for index, word in enumerate(argv):
            if word.lower() in ("/c", "-c", "-command"):
                return " ".join(argv[index + 1 :])
    return None


class _Group:
    """A list of commands. A member is one step or a whole inner group."""

    __slots__ = ("members", "opener")

    def __init__(self, opener: str) -> None:
        self.opener = opener
        # Each with the operator after it, and whether `set -e` or `pipefail` made that one strict.
        self.members: list[tuple[list[Step], str, bool]] = []

    def close(self) -> list[Step]:
        """Its steps, marked with what the operators between them do to their exit codes."""
        members = self.members
        counts = self.opener in ("", "(", "{")  # a loop or a branch may not have run at all
        if counts and len(members) == 1 and members[0][1] in ("", ";"):
            return members[0][0]
        chain_counts, background, ends_script = counts, False, True
        for index in reversed(range(len(members))):
            steps, operator, strict = members[index]
            last = index == len(members) - 1
            before = members[index - 1][1] if index else ""
            if operator in ("&", ";", ""):
                background = operator == "&"
                chain_counts = counts and not background and (last or strict)
                ends_script = last
            elif operator == "||":
                chain_counts = counts and not last and _exits_with_error(members[index + 1][0])
            elif operator == "&&":
                chain_counts &= ends_script  # even `set -e` lets a failure on its left pass
            hidden = not chain_counts or before == "||" or (operator == "|" and not strict)
            for step in steps:
                step.hidden |= hidden
                step.background |= background
                step.piped |= before == "|"
        return [step for steps, _, _ in members for step in steps]


def _exits_with_error(steps: list[Step]) -> bool:
    return steps[-1].argv[:1] == ["exit"] and steps[-1].argv[1:] != ["0"]


class _Parser(Scanner):
    """Reads one script: the whole command, or what stands inside one `$(...)`."""

    def __init__(self, text: str, depth: int, position: int = 0) -> None:
        super().__init__(text, position)
        self.depth = depth
        self.step = Step()
        self.steps: list[Step] = []
        self.groups = [_Group("")]
        self.closed: list[Step] = []  # a group that has ended and awaits its operator
        self.heredocs: list[tuple[Step, str]] = []
        self.errexit = self.pipefail = False

    def read(self, *, until_parenthesis: bool = False) -> list[Step]:
        text = self.text
        while self._plain_arguments():
            char = text[self.position]
            if char in "<>" or text.startswith("&>", self.position):
                self._redirect("")
            elif char in "\n;&|":
                self._operator()
            elif char == "#":
                self.position = self.find("\n", self.position)
            elif char == "(" and _BEFORE_SUBSHELL.issuperset(self.step.words):
                self._subshell()
            elif char != ")":
                self._argument()
            elif not self._right_parenthesis() and until_parenthesis:
                break
        self._end_step("")
        while self.groups:
            self._close()
            if self.groups:
                self._end_step("")
        if self.steps and self.steps[-1].operator == ";":
            self.steps[-1].operator = ""
        return self.steps

    def substitution(self) -> bool:
        text, start = self.text, self.position
        if self.depth >= _MAX_DEPTH:
            return False
        if text[start] == "`":
            self.position = self.find("`", start + 1) + 1
            steps = _Parser(text[start + 1 : self.position - 1], self.depth + 1).read()
        elif text.startswith("(", start + 1):
            inner = _Parser(text, self.depth + 1, start + 2)
            steps = inner.read(until_parenthesis=True)
            self.position = inner.position
        else:
            return False
        for step in steps:
            step.captured = step.hidden = True
        self._enclose(steps)
        self.steps += steps
        return True

    def _plain_arguments(self) -> bool:
        """False at the end of the text."""
        words = self.plain_words()
        self.step.argv += words
        self.step.words += words
        return self.position < len(self.text)

    def _argument(self) -> None:
        start = self.position
        value = self.word()
        typed = self.text[start : self.position]
        if (typed.isdigit() or typed == "*") and self.text.startswith(("<", ">"), self.position):
            self._redirect(typed)
        elif typed.strip("\\\r\n"):
            self.step.argv.append(value)
            self.step.words.append(typed)

    def _redirect(self, descriptor: str) -> None:
        text = self.text
        if text.startswith(("<(", ">("), self.position):
            word = self.expansion()
            self.step.argv.append(word)
            self.step.words.append(word)
            return
        operator = next(each for each in _REDIRECTS if text.startswith(each, self.position))
        self.position += len(operator)
        while self.position < len(text) and text[self.position] in _BLANKS:
            self.position += 1
        target = self.word()
        self.step.redirects.append((descriptor + operator, target))
        if operator == "<<<":
            self.step.stdin = target
        elif operator.startswith("<<"):
            self.heredocs.append((self.step, target))

    def _operator(self) -> None:
        typed = self.text[self.position : self.position + 2]
        if typed not in _OPERATORS:
            typed = typed[0]
        self.position += len(typed)
        self._end_step(_OPERATORS[typed])
        if typed == "\n":
            for step, delimiter in self.heredocs:
                step.stdin = self._heredoc(delimiter)
            self.heredocs.clear()

    def _heredoc(self, delimiter: str) -> str:
        text, start = self.text, self.position
        while (found := text.find(delimiter, self.position)) >= 0:
            line_start = text.rfind("\n", 0, found) + 1
            self.position = self.find("\n", found) + 1
            if text[line_start : self.position].strip() == delimiter:
                return text[start:line_start]
        self.position = len(text)
        return text[start:]

    def _subshell(self) -> None:
        self._keywords()
        self.step = Step()
        if self.text.startswith("((", self.position):  # arithmetic
            self.skip_parentheses()
        else:
            self.position += 1
            self._open("(")

    def _right_parenthesis(self) -> bool:
        """Ends a subshell or a pattern of `case`. False if it belongs to neither."""
        self.position += 1
        self._keywords()
        if self.groups[-1].opener == "case":
            self.step = Step()
        elif any(group.opener == "(" for group in self.groups):
            self._end_step("")
            self._close()
        else:
            return False
        return True

    def _open(self, opener: str) -> None:
        if len(self.groups) < _MAX_DEPTH:
            self.groups.append(_Group(opener))

    def _close(self) -> None:
        group = self.groups.pop()
        if self.closed:
            group.members.append((self.closed, "", False))
        self.closed = group.close()
        if group.opener == "(":
            self._enclose(self.closed)

    def _enclose(self, steps: list[Step]) -> None:
        for step in steps:
            step.subshells = (self.position, *step.subshells)

    def _keywords(self) -> None:
        """Acts on the reserved words that the current step starts with, and removes them."""
        step, count = self.step, 0
        for word in step.words:
            if word not in _KEYWORDS and not word.endswith("()"):
                break
            count += 1
            step.hidden |= word == "!"
            if word in _OPENERS:
                self._open(word)
            elif word in _CLOSERS and len(self.groups) > 1:
                self._close()
            if word in ("for", "select", "case"):  # the rest is a list of values
                count = len(step.words)
                break
        del step.argv[:count], step.words[:count]

    def _end_step(self, operator: str) -> None:
        step = self.step
        self._keywords()
        if step.words[1:2] == ["="] and step.words[0].startswith("$"):
            _take_powershell_assignment(step)
        elif step.words and "=" in step.words[0]:
            _take_assignments(step)
        members = self.closed
        if members and not step.argv:
            members[-1].redirects += step.redirects
        elif step.argv or step.env or step.redirects:
            members.append(step)
            self.steps.append(step)
        else:
            return
        if step.argv[:1] == ["set"]:
            self.pipefail |= "pipefail" in step.argv and "+o" not in step.argv
            for word in step.argv:
                if word[:1] in ("-", "+") and "e" in word:
                    self.errexit = word[0] == "-"
        members[-1].operator = operator
        strict = self.pipefail if operator == "|" else self.errexit
        self.groups[-1].members.append((members, operator, strict))
        self.step, self.closed = Step(), []


def _take_assignments(step: Step) -> None:
    for word, value in zip(step.words, step.argv, strict=True):
        name, equals, _ = word.partition("=")
        if not equals or not name.removeprefix("$env:").removeprefix("$").isidentifier():
            break
        step.env.append(value)
    del step.argv[: len(step.env)], step.words[: len(step.env)]


def _take_powershell_assignment(step: Step) -> None:
    """`$name = "text"` only assigns. `$name = go test` runs a command, and keeps its output."""
    step.captured = step.hidden = "".join(step.words[2:3])[:1].isalpha()
    taken = 2 if step.captured else len(step.words)
    step.env.append(f"{step.argv[0]}={' '.join(step.argv[2:taken])}")
    del step.argv[:taken], step.words[:taken]

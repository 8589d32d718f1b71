"""Tells whether a call prints a secret, whatever it looks like, as `echo $DB_PASSWORD` does."""

import re
from collections.abc import Iterator

from hardwon_transcripts._commands.actions import ShellAction, actions
from hardwon_transcripts.events import ToolCall
from hardwon_transcripts.results import hides_failure
from hardwon_transcripts.secret_hints import HINTS, hints_at_secret

WITHHELD = "[redacted: a secret that the call printed]"

# These all see lower case. A name is a variable's, a field's or a setting's.
_NAME = (
    r"(?:passw(?:or)?d|passphrase|secret|token|credentials?|(?<![a-z])(?:pass|pw|creds)|_pwd|_pat"
    r"|(?:api|access|private|secret|[_-])key)(?:_(?:base|prod|dev|test|staging|b64|value|\d))?"
    r"(?![\w-])"
)
_FILE = (
    r"(?:^|[/=<])(?:run/secrets/.|\.?secrets?/(?![^/]*\.(?:md|py|[jt]sx?|go|rs|tf)$)[\w.*-]+$"
    r"|[\w.-]*?(?<![a-z])(?:password|token|secret|api.?key|master.key)(?:\.txt)?$"
    r"|\.(?:pgpass|netrc|git-credentials|htpasswd)$|\.aws/credentials$|[\w.-]*\.vault.pass\w*$)"
)
_VARIABLE = (
    rf"(?:\$\{{?(?:env:)?|%)\w{{0,80}}?{_NAME}(?!:?\+)"  # `${X:+set}` only says if it is set
)
_FROM_ENVIRONMENT = (
    r"(?:print|log|puts|echo|-p)[ (][\"']?[\w.$]{0,12}?(?:environ|env)(?:\.get|\.fetch)?"
    rf"[.(\[{{]\\?[\"']?\w{{0,80}}?{_NAME}"
)
# `grep PASSWORD app.ini | cut -d= -f2` prints a value without its name.
_CUT_OUT = (
    rf"grep [^|]{{0,200}}?(?!pass\b){_NAME}"
    r"[^|]{0,200}+\| ?(?:cut .{0,40}-f ?2|awk .{0,40}print \$2 ?\})"
)
_TOOL = (
    r"(?:get|read|reveal|access|fetch)[_-]?(?:\w+_)?(?:secret|password|credential)s?(?:.?value)?$"
)

# For each program: its arguments when it prints a secret.
_PRINTS = {
    "aws": r"get-secret-value|--with-decryption|get-login-password|get-(?:\w+-)?token|kms decrypt"
    rf"|auth-token|export-credentials|create-access-key|configure get \S{{0,200}}{_NAME}",
    "az": r"secret show|get-access-token|keys list|credential (?:show|reset)",
    "gcloud": r"versions access|print-\w+-token",
    **dict.fromkeys(("kubectl", "oc"), r"\bget (?:.* )?secrets?\b|create token"),
    **dict.fromkeys(
        ("terraform", "tofu", "terragrunt"),
        rf"\boutput (?:-json(?: \d?>.*)?$|.*(?:{_NAME}|_ur[il]\b|connection|dsn))",
    ),
    "pulumi": r"--show-secrets",
    "heroku": r"config:get|auth:token|:credentials",
    "op": r"\bread\b|item get|document get|\binject\b",
    "bw": r"\bget\b|\bunlock\b",
    "lpass": r"\bshow\b",
    **dict.fromkeys(("pass", "gopass"), r"^(?!ls|list|insert|rm|git|init|find|edit|--)\S"),
    **dict.fromkeys(("vault", "bao"), r"kv get|^read\b|print token|token create|^unwrap"),
    **dict.fromkeys(("doppler", "infisical"), r"^secrets(?! (?:set|delete))|^export"),
    "security": r"find-\w+-password",
    "secret-tool": r"lookup",
    "keyring": r"^get\b",
    **dict.fromkeys(("sops", "gpg", "age"), r"(?:^| )(?:-d|--decrypt|decrypt)\b"),
    "ansible-vault": r"^view\b",
    "rails": r"credentials:(?:show|fetch)|^secret$",
    "gh": r"auth token|--show-token",
    "git": r"credential(?:-\w+)? (?:fill|get)",
    **dict.fromkeys(("fly", "flyctl"), r"auth token|tokens create"),
    "get-secret": "",
    "printenv": _NAME,
    **dict.fromkeys(("jq", "yq"), rf"\.[\w-]*?{_NAME}[\"\]]*(?: |$)"),
}
_SETTING = rf"(?:config\w{{0,8}}|env)[ :](?:--\w+ )?(?:--)?get \S{{0,200}}{_NAME}"  # of any program
_OTHER_WAYS = (
    *(("get ", _SETTING), ("cut -", _CUT_OUT), ("awk ", _CUT_OUT)),
    *((mark, _FROM_ENVIRONMENT) for mark in (".env.", "environ", "getenv", "env[", "env{")),
)
_ECHOES = ("echo", "printf", "print", "write-output", "write-host")
_READERS = ("cat", "head", "tail", "less", "more", "bat", "base64", "xxd", "strings", "get-content")
_FILTERS = (*_READERS, "cut", "awk", "sed", "jq", "yq", "grep", "rg", "tr", "tee", "json.tool")
_PROGRAMS = frozenset({*_PRINTS, *_ECHOES, *_READERS, *_FILTERS})
_INTERPRETERS = ("python", "node", "ruby", "php", "perl")
_INLINE = ("-c", "-e", "-p", "-r")
_PUNCTUATION = str.maketrans(dict.fromkeys("\"'`()<", " ") | dict.fromkeys(";|&", "\n"))
_LONG = 600  # characters, beyond which a command with a heredoc, a step or a path is cut
_MOST_WORDS = 30  # of a step, at a quick look
_STDOUT = (">", ">>", "1>", "&>", ">|")


def prints_secret(call: ToolCall) -> bool:
    """Whether the output may be a secret, going by what was asked for."""
    if not call.output or call.status == "blocked":
        return False
    if call.command:
        return _may_print(call.command) and _command_prints(call.command)
    if call.category == "mcp":
        return hints_at_secret(call.tool) and re.search(_TOOL, call.tool.lower()) is not None
    return call.category == "read" and any(map(_is_secret_file, call.paths))


def withhold(call: ToolCall) -> ToolCall:
    """The call without its output, but for the line that says why it failed."""
    from hardwon_transcripts.signatures import error_line, error_signature  # few hooks need it

    failed = call.status == "failed" or hides_failure(call)
    line = error_line(call.output) if failed and error_signature(call.output) else ""
    for speaker in ("bash", "zsh", *call.programs):  # a secret may have no line end after it
        glued, said, rest = line.partition(f"{speaker}: ")
        line = said + rest if said and " " not in glued else line
    return call._replace(output=f"{WITHHELD}\n{line}".rstrip())


def _may_print(command: str) -> bool:
    """A cheap test that ignores quotes, so that few commands need to be parsed."""
    if len(command) > _LONG and (heredoc := command.find("<<")) >= 0:
        command = f"{command[: heredoc + _LONG // 2]}\n{command[-_LONG // 2 :]}"
    lower = command.encode("ascii", "replace").lower().decode()
    if not (hints := tuple(filter(lower.__contains__, HINTS))):
        return False
    text = lower.replace("\\\n", " ").replace("bin/", " ").translate(_PUNCTUATION)
    for step in {step for hint in hints for step in _steps_with(hint, text)}:
        words = step.split(maxsplit=_MOST_WORDS)
        for program in _PROGRAMS.intersection(words):
            if _prints(program, words[words.index(program) + 1 :]):
                return True
    return any(mark in lower and re.search(pattern, lower) for mark, pattern in _OTHER_WAYS)


def _steps_with(hint: str, text: str) -> Iterator[str]:
    end = 0
    while (hit := text.find(hint, end)) >= 0:
        end = text.find("\n", hit) + 1 or len(text)
        yield text[text.rfind("\n", 0, hit) + 1 : end]


def _command_prints(command: str) -> bool:
    steps = actions(command)
    holders: set[str] = set()  # the variables that have been given a secret
    substituted = False  # a secret stands in this step, as in `echo $(op read …)`
    for position, action in enumerate(steps):
        prints = _step_prints(action) or _cuts_out(steps[position : position + 2])
        if action.step.captured:  # it comes before the step that it stands in
            substituted |= prints
            continue
        text = " ".join([*action.step.env, *action.arguments])
        if action.program in _ECHOES:
            prints |= substituted or not holders.isdisjoint(re.findall(r"\$\{?(\w+)", text))
        elif substituted:
            holders.update(re.findall(r"(\w+)=(?:\$\(|`)", text))
        if prints and _is_shown(steps[position:]):
            return True
        substituted = False
    return False


def _step_prints(action: ShellAction) -> bool:
    program, arguments = action.program.lower(), [word.lower() for word in action.arguments]
    given = [target for operator, target in action.step.redirects if operator == "<"]
    if program in _FILTERS and any(map(_is_secret_file, given)):
        return True
    if program == "ssh" and len(arguments) > 1:
        starts = (n for n, word in enumerate(arguments) if word.partition(" ")[0] in _PROGRAMS)
        start = next(starts, len(arguments) - 1)
        remote = " ".join(arguments[start:])
        return _command_prints(re.sub(r"\bssh\b", "_", remote))  # one hop, which bounds the work
    is_inline = program.startswith(_INTERPRETERS) and "".join(arguments[:1]) in _INLINE
    pattern = _FROM_ENVIRONMENT if is_inline else _SETTING
    return _prints(program, arguments) or re.search(pattern, " ".join(arguments)) is not None


def _prints(program: str, arguments: list[str]) -> bool:
    if program in _READERS or program in ("tr", "cut"):
        return any(map(_is_secret_file, arguments))
    text = " ".join(arguments)
    if program in _ECHOES:
        return ("$" in text or "%" in text) and re.search(_VARIABLE, text) is not None
    return program in _PRINTS and re.search(_PRINTS[program], text[:_LONG]) is not None


def _cuts_out(pair: tuple[ShellAction, ...]) -> bool:
    pipeline = " | ".join(" ".join([action.program, *action.arguments]) for action in pair)
    return pair[-1].step.piped and re.match(_CUT_OUT, pipeline.lower()) is not None


def _is_shown(steps: tuple[ShellAction, ...]) -> bool:
    """Whether what the first step prints comes out at the end of its pipeline."""
    for position, action in enumerate(a for a in steps if not a.step.captured):
        if position and action.program not in _FILTERS:
            return False
        if any(op in _STDOUT and "/dev/std" not in target for op, target in action.step.redirects):
            return False
        if action.step.operator != "|":
            break
    return True


def _is_secret_file(path: str) -> bool:
    ending = path[-_LONG:].lower().replace("\\", "/")
    return hints_at_secret(ending) and re.search(_FILE, ending) is not None

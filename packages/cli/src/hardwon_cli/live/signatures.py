"""A failed call's signature, in two forms: for the graph to store, and to look up lessons by."""

from hardwon_graph.calls import is_recent_error
from hardwon_graph.store import Graph
from hardwon_transcripts import commands
from hardwon_transcripts.events import ToolCall
from hardwon_transcripts.secret_hints import hints_at_secret
from hardwon_transcripts.signatures import (
    error_line,
    error_signature,
    silent_signature,
    telling_output,
)

ECHO_WORDS = 3  # in a row, in both an error and its call; fewer are a name, or chance
MAX_ECHOED_CHARS = 100_000  # of a call's arguments, in which to look for them
MIN_SECRET_CHARS = 4

_ECHO = "<input>"
_UNEXPLAINED = "failed"  # stands for an output that says no more than that
_SEPARATORS = str.maketrans(dict.fromkeys("=:@/'\"&;,", " "))


def lesson_signature(call: ToolCall, stored: str) -> str:
    """The signature of the whole output, as `stored` may have gaps or be of another line.

    A silent failure is named by its program.
    """
    output = _shown_output(call)
    if stored and _ECHO not in stored and telling_output(output) == output:
        return stored
    if not _shows_env_file(call) and error_signature(output):
        from hardwon_redact import has_secret, known, redact

        secrets = known.values_in((call.command or call.arguments)[:MAX_ECHOED_CHARS])
        line = known.Known(secrets).mask(error_line(output))
        return redact(error_signature(redact(line) if has_secret(line) else output))
    return silent_signature(call.programs) if call.status == "failed" and call.command else ""


def storable_error(graph: Graph, call: ToolCall) -> str:
    """The signature, unless it is a line of a file, and without what it quotes of the call."""
    if _shows_env_file(call):
        return ""
    # After its first line, a refused edit quotes the text that it was to replace.
    quotes = call.category == "edit" and not call.command
    output = call.output.partition("\n")[0] if quotes else _shown_output(call)
    arguments = (call.command or call.arguments)[:MAX_ECHOED_CHARS]
    telling = telling_output(output)
    signature = _signature(graph, _without_secrets(telling, arguments))
    if output and not telling:
        signature = _UNEXPLAINED
    if call.command and _is_content(signature, call):
        return ""
    return _without_echo(signature, arguments)


def _shown_output(call: ToolCall) -> str:
    """Of a call that prints a secret, only the error line, and not the secret in that."""
    if not hints_at_secret(call.command or f"{call.tool} {call.paths}"):
        return call.output
    from hardwon_transcripts.secret_output import prints_secret, withhold

    if not prints_secret(call):
        return call.output
    from hardwon_redact import known

    printed = known.printed_values(call.output[:MAX_ECHOED_CHARS], call.command)
    return known.Known(printed).mask(withhold(call).output)


def _without_secrets(output: str, arguments: str) -> str:
    """Masks what only the call shows to be secret, as an error may repeat the bare value."""
    line = error_line(output)
    words = set(arguments.translate(_SEPARATORS).split())
    # In `-pSECRET`, the value follows its option without a gap.
    words |= {word[2:] for word in words if word.startswith("-")}
    echoed = [word for word in words if len(word) >= MIN_SECRET_CHARS and word in line]
    if not echoed:  # as in most errors, which then need no redactor
        return output
    from hardwon_redact import find

    secrets = [arguments[found.start : found.end] for found in find(arguments) if found.is_secret]
    for secret in (*secrets, *filter(_looks_random, echoed)):
        output = output.replace(secret, _ECHO) if secret in line else output
    return output


def _looks_random(word: str) -> bool:
    mixed = word.isalnum() and not (word.isalpha() or word.islower() or word.isupper())
    return mixed and not word.isdigit() and "test" not in word.lower()


def _shows_env_file(call: ToolCall) -> bool:
    if ".env" not in call.output and ".env" not in (call.command or call.arguments).lower():
        return False
    from hardwon_transcripts.env_files import shows_env_file

    return shows_env_file(call)


def _is_content(signature: str, call: ToolCall) -> bool:
    """Whether the line comes from a file or a diff, unlike a complaint such as `cat: ...`."""
    if call.category not in ("read", "search") and not commands.prints_files(call.command):
        return call.category == "vcs" and signature.startswith(("-", "+"))
    speakers = ("command not found", "cd", *call.programs)
    speaker = signature.partition(":")[0]
    return speaker not in speakers and not (speaker == "fatal" and "git" in speakers)


def _without_echo(signature: str, arguments: str) -> str:
    words = signature.split()
    echoed: set[int] = set()
    for start in range(len(words) - ECHO_WORDS + 1):
        if " ".join(words[start : start + ECHO_WORDS]).strip("'\"`()[].,:;") in arguments:
            echoed.update(range(start, start + ECHO_WORDS))
    if len(echoed) == len(words):
        return ""
    kept = (n for n in range(len(words)) if not {n - 1, n} <= echoed)
    return " ".join(_ECHO if n in echoed else words[n] for n in kept)


def _signature(graph: Graph, output: str) -> str:
    signature = error_signature(output)
    if not signature or is_recent_error(graph, signature):
        return signature
    from hardwon_redact import has_secret, redact

    # A signature is cut and has its numbers masked, after which a secret is no longer recognised.
    line = error_line(output)
    return error_signature(redact(line)) if has_secret(line) else signature

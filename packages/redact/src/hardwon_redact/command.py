"""The `hardwon-redact` command. `hardwon redact` runs the same code."""

import argparse
import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hardwon_redact import __version__
from hardwon_redact._adapters.files import STDIN, open_source
from hardwon_redact._adapters.stream import final_parts, redact_stream
from hardwon_redact._engine.errors import RedactError
from hardwon_redact._engine.redactor import DEFAULT, Finding

__all__ = ["main", "run"]

# Characters that could control a terminal: direction overrides, and every control character
# except white space and colour codes.
_CONTROLS = (
    r"\x1b(?!\[[0-9;]*[mK])"
    r"|[\x00-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
)
_INTERRUPTED = 130


class _FileFinding(NamedTuple):
    file: str
    line: int
    column: int
    kind: str


def main() -> None:
    """The console script."""
    parser = argparse.ArgumentParser(
        prog="hardwon-redact",
        description="Print files with their secrets, e-mail addresses and home paths masked.",
        epilog="Example: hardwon-redact build.log > safe.log",
    )
    parser.add_argument("files", nargs="*", metavar="FILE", help="default, or -: standard input")
    parser.add_argument(
        "--check", action="store_true", help="only say where secrets are; exit with 1 if any is"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    options = parser.parse_intermixed_args()
    try:
        sys.exit(run(options.files, check=options.check, as_json=options.json))
    except BrokenPipeError:
        sys.exit(1)
    except (RedactError, OSError) as error:
        sys.exit(f"{parser.prog}: {_without_controls(str(error))}")
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)


def run(files: Sequence[str], *, check: bool = False, as_json: bool = False) -> int:
    """Do the command's work on the standard streams, and return its exit status.

    Raises RedactError if a file cannot be read, or the output cannot be written.
    """
    if sys.stdout is None:
        raise RedactError("the standard output is closed. Send it to a file or a pipe.")
    names = files or [STDIN]
    if as_json:
        return _report(names, check)
    if check:
        return _check(names)
    for name in names:
        with open_source(name) as source:
            for text in redact_stream(source.chunks):
                _write(source.encode(text), text)
    return 0


def _check(names: Sequence[str]) -> int:
    status = 0
    for _, _, places in _read(names, secrets_only=True):
        for place in places:
            line = "{}:{}:{}: {}\n".format(*place)
            _write(os.fsencode(line), line)
            status = 1
    return status


def _report(names: Sequence[str], check: bool) -> int:
    pieces, places = [], []
    for text, findings, found in _read(names, secrets_only=check):
        places += [place._asdict() for place in found]
        if not check:
            pieces.append(DEFAULT.mask(text, findings))
    document = {"findings": places} if check else {"text": "".join(pieces), "findings": places}
    output = json.dumps(document, indent=2) + "\n"
    _write(output.encode(), output)
    return int(check and bool(places))


def _read(
    names: Sequence[str], *, secrets_only: bool
) -> Iterator[tuple[str, list[Finding], list[_FileFinding]]]:
    """Yield the files in parts, each with its findings and their lines and columns."""
    for name in names:
        with open_source(name) as source:
            line = column = 1
            for text, findings in final_parts(source.chunks, DEFAULT):
                places = []
                done = 0
                for finding in findings:
                    line, column = _advance(line, column, text[done : finding.start])
                    done = finding.start
                    if finding.is_secret or not secrets_only:
                        places.append(_FileFinding(name, line, column, finding.kind))
                line, column = _advance(line, column, text[done:])
                yield text, findings, places


def _advance(line: int, column: int, text: str) -> tuple[int, int]:
    above, newline, last = text.removeprefix("\ufeff").rpartition("\n")
    return (line + above.count("\n") + 1, 1 + len(last)) if newline else (line, column + len(last))


def _write(data: bytes, text: str) -> None:
    """Write the exact bytes to a file or a pipe. For a terminal, replace control characters."""
    if sys.stdout.isatty():
        data = _without_controls(text).encode(sys.stdout.encoding, "replace")
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except OSError as error:
        # Python flushes stdout once more on exit, and would report the error again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            raise
        raise RedactError(f"cannot write: {error.strerror}. The output is incomplete.") from None


def _without_controls(text: str) -> str:
    return re.sub(_CONTROLS, "\ufffd", text)

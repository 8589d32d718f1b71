"""Keeps secrets out of logs."""

import logging
from contextlib import suppress

from hardwon_redact._adapters.data import redact_data
from hardwon_redact._engine.errors import RedactError
from hardwon_redact._engine.redactor import DEFAULT, Finding, Redactor

_STANDARD_FIELDS = frozenset(vars(logging.makeLogRecord({})))


class RedactingFilter(logging.Filter):
    """Redacts each record in place: its message, arguments, traceback, stack and extra fields.

    The arguments keep their number and order, as formatters such as uvicorn's read them. If masking
    them one by one would leave a secret, the message is formatted here and they are dropped.

    Add it to a handler. On a logger it would miss the records of that logger's children.
    """

    def __init__(self, redactor: Redactor = DEFAULT) -> None:
        super().__init__()
        self._redactor = redactor

    def filter(self, record: logging.LogRecord) -> bool:
        redact = self._redactor.redact
        self._mask_message(record)
        if record.exc_info and not record.exc_text:
            record.exc_text = logging.Formatter().formatException(record.exc_info)
        record.exc_info = None  # or a formatter could render the exception again
        record.exc_text = record.exc_text and redact(record.exc_text)
        record.stack_info = record.stack_info and redact(record.stack_info)
        record.pathname = redact(record.pathname)
        for name in vars(record).keys() - _STANDARD_FIELDS:
            setattr(record, name, self._extra(name, getattr(record, name)))
        return True

    def _mask_message(self, record: logging.LogRecord) -> None:
        message = _message(record)
        findings = self._redactor.find(message)
        masked = self._redactor.mask(message, findings)
        if record.args and isinstance(record.msg, str):
            found = {message[f.start : f.end]: self._mask_of(message, f) for f in findings}
            with suppress(Exception):  # a mask may not fit the format, as with "%d"
                if isinstance(record.args, tuple):
                    record.args = tuple(_replaced(value, found) for value in record.args)
                else:  # the format need not use every key
                    given = {key: _replaced(value, found) for key, value in record.args.items()}
                    record.args = redact_data(given, self._redactor)
                if record.getMessage() == masked:
                    return
        record.msg, record.args = masked, ()

    def _mask_of(self, text: str, finding: Finding) -> str:
        start, end, kind = finding
        return self._redactor.mask(text[start:end], [Finding(0, end - start, kind)])

    def _extra(self, name: str, value: object) -> object:
        try:
            (redacted,) = redact_data({name: value}, self._redactor).values()
        except RedactError as error:
            return f"<{error}>"
        return redacted


def _replaced(value: object, masks: dict[str, str]) -> object:
    """Return the value's text with the masks applied, or the value itself if none applies."""
    if not masks:
        return value
    text = masked = str(value)
    for found in sorted(masks, key=len, reverse=True):
        masked = masked.replace(found, masks[found])
    return value if masked == text else masked


def _message(record: logging.LogRecord) -> str:
    try:
        return record.getMessage()
    except Exception as error:  # a filter that raises would break the call that logs
        return f"{_safe_repr(record.msg)} % {_safe_repr(record.args)} ({type(error).__name__})"


def _safe_repr(value: object) -> str:
    try:
        return repr(value)
    except Exception:
        return object.__repr__(value)

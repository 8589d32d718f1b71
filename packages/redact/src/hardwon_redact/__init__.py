"""Find and mask secrets, e-mail addresses and home paths in text.

Importing the package loads nothing else: each part is imported, and each pattern compiled, when a
text first needs it.
"""

TYPE_CHECKING = False  # `typing` takes longer to import than this whole package
if TYPE_CHECKING:
    from hardwon_redact._adapters.data import redact_data
    from hardwon_redact._adapters.logs import RedactingFilter
    from hardwon_redact._adapters.stream import redact_stream
    from hardwon_redact._engine.errors import RedactError
    from hardwon_redact._engine.redactor import Finding, Redactor
    from hardwon_redact._engine.rules import Rule

__version__ = "0.2.0"
__all__ = [
    "Finding",
    "RedactError",
    "RedactingFilter",
    "Redactor",
    "Rule",
    "find",
    "has_secret",
    "redact",
    "redact_data",
    "redact_paths",
    "redact_stream",
]


def redact(text: str) -> str:
    """Replace secrets by `[redacted]`, e-mail addresses by `[email]` and home folders by `~`."""
    from hardwon_redact._engine.redactor import DEFAULT

    return DEFAULT.redact(text)


def has_secret(text: str) -> bool:
    """Whether the text holds a secret. E-mail addresses and home paths do not count."""
    from hardwon_redact._engine.redactor import DEFAULT

    return DEFAULT.has_secret(text)


def find(text: str) -> "list[Finding]":
    """Return the spans that `redact` replaces, in order and without overlaps."""
    from hardwon_redact._engine.redactor import DEFAULT

    return DEFAULT.find(text)


def redact_paths(text: str) -> str:
    """Replace home folders by `~`, and nothing else."""
    from hardwon_redact._engine.redactor import DEFAULT

    return DEFAULT.redact_paths(text)


if not TYPE_CHECKING:  # a type checker that saw `__getattr__` would accept any name
    _MODULES = {
        "Finding": "_engine.redactor",
        "RedactError": "_engine.errors",
        "RedactingFilter": "_adapters.logs",
        "Redactor": "_engine.redactor",
        "Rule": "_engine.rules",
        "redact_data": "_adapters.data",
        "redact_stream": "_adapters.stream",
    }

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(__import__(f"{__name__}.{_MODULES[name]}", fromlist=[name]), name)

    def __dir__():
        return sorted({*globals(), *__all__})

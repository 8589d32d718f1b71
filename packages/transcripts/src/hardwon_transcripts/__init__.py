"""Read what coding agents did, from their transcripts and hooks, as one set of events."""

TYPE_CHECKING = False  # a hook must not pay for names that it does not use
if TYPE_CHECKING:
    from hardwon_transcripts.errors import TranscriptError
    from hardwon_transcripts.events import Prompt, ToolCall
    from hardwon_transcripts.hooks import read_hook
    from hardwon_transcripts.reader import read_sessions
    from hardwon_transcripts.sessions import Session
    from hardwon_transcripts.usage import Usage
else:

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(__import__(f"{__name__}.{_MODULES[name]}", fromlist=[name]), name)

    def __dir__():
        return sorted({*globals(), *__all__})


__version__ = "0.2.0"
__all__ = [
    "Prompt", "Session", "ToolCall", "TranscriptError", "Usage", "read_hook", "read_sessions",
]  # fmt: skip
_MODULES = {
    "Prompt": "events", "Session": "sessions", "ToolCall": "events", "TranscriptError": "errors",
    "Usage": "usage", "read_hook": "hooks", "read_sessions": "reader",
}  # fmt: skip

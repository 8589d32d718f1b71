"""Decide what a coding agent should hear before, during and after a task."""

TYPE_CHECKING = False  # each name is loaded on first use, so that a hook does not pay for it
if TYPE_CHECKING:
    from hardwon_routing.alerts import find_trouble
    from hardwon_routing.outcomes import infer_outcome
    from hardwon_routing.paths import Similar, score_paths
    from hardwon_routing.wording import brief

__version__ = "0.2.0"
__all__ = ["Similar", "brief", "find_trouble", "infer_outcome", "score_paths"]

if not TYPE_CHECKING:  # or a type checker would accept any name at all
    _MODULES = {
        "Similar": "paths",
        "brief": "wording",
        "find_trouble": "alerts",
        "infer_outcome": "outcomes",
        "score_paths": "paths",
    }

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(__import__(f"{__name__}.{_MODULES[name]}", fromlist=[name]), name)

    def __dir__():
        return sorted({*globals(), *__all__})

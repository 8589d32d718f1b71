"""A SQLite graph of how coding agents' tasks went."""

TYPE_CHECKING = False  # each name is loaded on first use, so that a hook does not pay for it
if TYPE_CHECKING:
    from hardwon_graph.errors import GraphError
    from hardwon_graph.experiences import Experience, Lesson, add_task, fixes_for, put_experience
    from hardwon_graph.store import Graph

__version__ = "0.2.0"
__all__ = ["Experience", "Graph", "GraphError", "Lesson", "add_task", "fixes_for", "put_experience"]

if not TYPE_CHECKING:  # or a type checker would accept any name at all
    _MODULES = {
        "Experience": "experiences",
        "Graph": "store",
        "GraphError": "errors",
        "Lesson": "experiences",
        "add_task": "experiences",
        "fixes_for": "experiences",
        "put_experience": "experiences",
    }

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(__import__(f"{__name__}.{_MODULES[name]}", fromlist=[name]), name)

    def __dir__():
        return sorted({*globals(), *__all__})

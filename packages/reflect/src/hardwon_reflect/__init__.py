"""Rank the sessions in which a coding agent struggled, and turn the patterns into lessons.

Each name is imported when it is first used, as hooks import parts of this package.
"""

TYPE_CHECKING = False  # saves a hook the import of `typing`
if TYPE_CHECKING:
    from hardwon_reflect.analysis import analyze
    from hardwon_reflect.errors import ReflectError
    from hardwon_reflect.lessons import Lesson
    from hardwon_reflect.records import Draft
    from hardwon_reflect.workspace.actions import accept
    from hardwon_reflect.workspace.folders import Workspace

__version__ = "0.2.0"
__all__ = ["Draft", "Lesson", "ReflectError", "Workspace", "accept", "analyze"]

if not TYPE_CHECKING:  # or a type checker would accept any name at all
    _MODULES = {
        "Draft": "records",
        "Lesson": "lessons",
        "ReflectError": "errors",
        "Workspace": "workspace.folders",
        "accept": "workspace.actions",
        "analyze": "analysis",
    }

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(__import__(f"{__name__}.{_MODULES[name]}", fromlist=[name]), name)

"""Which of the lessons in the graph still apply."""

import os
from collections.abc import Iterable

from hardwon_graph.contexts import contexts_of
from hardwon_graph.experiences import Lesson, fixes_for
from hardwon_graph.filenames import is_storable
from hardwon_graph.store import Graph
from hardwon_routing.calls import has_one_cause


def known_fix(graph: Graph, tree: str, execution: int, error: str) -> Lesson | None:
    """The latest edit that resolved this very error."""
    fixes = fixes_for(graph, error)
    if not has_one_cause(error):  # then it is the same error only in a similar task
        similar = {number for one in contexts_of(graph, execution) for number in one.experiences}
        fixes = [fix for fix in fixes if fix.experience in similar]
    return next(iter(still_true(fixes, tree)), None)


def still_true(lessons: Iterable[Lesson], tree: str) -> list[Lesson]:
    """The lessons without the files that are gone, and without those that then name none."""
    checked = (
        lesson._replace(files=tuple(f for f in lesson.files if is_nameable(f, tree)))
        for lesson in lessons
    )
    return [lesson for lesson in checked if lesson.files]


def is_nameable(path: str, tree: str) -> bool:
    """Whether the file is there. An older graph may also hold one with a secret in its name."""
    return os.path.isfile(os.path.join(tree, path)) and is_storable(path)

"""Rules: patterns that are compiled only once a text holds one of their literals."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache

Span = tuple[int, int, str]  # start, end, kind


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


class Rule:
    """One kind of secret.

    What `pattern` matches is masked, or only its group `secret` if it has one. If `literals` are
    given, the pattern is tried only on text that holds one of them, in either case. `check` gets
    each would-be secret, and can turn it down by returning false.
    """

    __slots__ = ("check", "kind", "literals", "pattern")

    def __init__(
        self,
        kind: str,
        pattern: str,
        literals: str | Iterable[str] = (),
        check: Callable[[str], bool] | None = None,
    ) -> None:
        self.kind = kind
        self.pattern = pattern
        self.literals = (literals,) if isinstance(literals, str) else tuple(literals)
        self.check = check

    def __repr__(self) -> str:
        return f"Rule(kind={self.kind!r})"  # the pattern may spell out a secret


def apply(rule: Rule, text: str, start: int, end: int) -> Iterator[Span]:
    pattern = compiled(rule.pattern)
    group = pattern.groupindex.get("secret", 0)
    for match in pattern.finditer(text, start, end):
        if match[group] and (rule.check is None or rule.check(match[group])):
            yield *match.span(group), rule.kind

"""Runs the detectors over a text, merges their overlaps and masks what they found."""

import re
from collections import namedtuple
from collections.abc import Iterable

from hardwon_redact._engine.dispatch import detect, detect_homes, detect_plain_homes
from hardwon_redact._engine.rules import Rule, Span, apply, compiled
from hardwon_redact._engine.view import COLOUR, Edit, Rewrite, View

EMAIL, HOME = "email", "home"
_PERSONAL_MASKS = {EMAIL: "[email]", HOME: "~"}

# A mask can uncover a neighbour, by ending the word that was glued to it or by shortening its
# line. So masked text is read until it holds nothing more. To keep the time linear, the last passes
# mask the whole line of what they find, and if more still turns up, every line is masked.
_EXACT_PASSES = 4
_LINE_PASSES = 3
_UNSETTLED = "line"


class Finding(namedtuple("Finding", "start end kind")):
    """Where something was found: `text[start:end]`. It does not hold what was found."""

    __slots__ = ()
    start: int
    end: int
    kind: str

    @property
    def is_secret(self) -> bool:
        """False for an e-mail address or a home folder."""
        return self.kind not in _PERSONAL_MASKS


class Redactor:
    """A redactor with its own settings. It keeps no state, so threads can share one.

    `rules` are applied beside the built-in ones. A finding is left alone if it equals a string in
    `allow`, or if a compiled pattern there matches all of it. `replacement`, `email` and `home`
    are the masks; None for either of the last two leaves that kind alone.
    """

    def __init__(
        self,
        *,
        rules: Iterable[Rule] = (),
        allow: Iterable[str | re.Pattern[str]] = (),
        replacement: str = "[redacted]",
        email: str | None = _PERSONAL_MASKS[EMAIL],
        home: str | None = _PERSONAL_MASKS[HOME],
    ) -> None:
        allowed = [allow] if isinstance(allow, str) else list(allow)
        self._rules = [_validated(rule) for rule in rules]
        self._allowed = {replacement, email, *(a for a in allowed if isinstance(a, str))}
        self._allowed_patterns = [a for a in allowed if not isinstance(a, str)]
        self._replacement = replacement
        self._masks = {EMAIL: email, HOME: home}

    def redact(self, text: str) -> str:
        """Mask everything that `find` finds, and keep the rest as it is."""
        return self.mask(text, self.find(text))

    def redact_paths(self, text: str) -> str:
        """Mask home folders, and nothing else."""
        view = View(_checked(text))
        return self.mask(text, _merge(self._kept(view, detect_homes(view))))

    def has_secret(self, text: str) -> bool:
        """Whether the text holds a secret. E-mail addresses and home paths do not count."""
        return any(finding.is_secret for finding in self.find(text))

    def find(self, text: str) -> list[Finding]:
        """Return the spans that `redact` replaces, in order and without overlaps."""
        findings = self._plain_homes(_checked(text))
        for number in range(_EXACT_PASSES + _LINE_PASSES):
            masked = Rewrite(text, self._edits(text, findings)) if findings else None
            if not (spans := self._scan(masked.text if masked else text)):
                return findings
            spans = masked.restore(spans) if masked else spans
            if number >= _EXACT_PASSES:
                spans = _lines_of(text, spans)
            findings, known = _merge([*findings, *spans]), findings
            if findings == known:
                return findings
        return _merge([*findings, *_lines_of(text, [(0, len(text), _UNSETTLED)])])

    def mask(self, text: str, findings: Iterable[Finding]) -> str:
        """Replace the given findings, which are in order. For masking only some of `find`'s."""
        edits = self._edits(text, findings)
        return Rewrite(text, edits).text if edits else text

    def _edits(self, text: str, findings: Iterable[Finding]) -> list[Edit]:
        edits = []
        for start, end, kind in findings:
            mask = self._masks.get(kind)
            mask = self._replacement if mask is None else mask
            if "\x1b" in text[start:end]:  # a colour that ends inside a secret still has to end
                mask += "".join(compiled(COLOUR).findall(text, start, end))
            edits.append((start, end, mask))
        return edits

    def _plain_homes(self, text: str) -> list[Finding]:
        """Find the obvious home folders first. Most texts hold no more, and need one pass."""
        if self._rules or self._masks[HOME] is None:  # a caller's rule may be about the path
            return []
        spans = detect_plain_homes(text)
        return [Finding(*span) for span in spans if not self.allows(text[span[0] : span[1]])]

    def _scan(self, text: str) -> list[Span]:
        view = View(text)
        spans: list[Span] = []
        for rule in self._rules:
            literals = (one.encode("ascii", "replace").lower().decode() for one in rule.literals)
            if not rule.literals or any(literal in view.lower for literal in literals):
                spans += apply(rule, view.text, 0, len(view.text))
        spans += detect(view)
        return spans and self._kept(view, spans)

    def _kept(self, view: View, spans: Iterable[Span]) -> list[Span]:
        return view.restore(
            [
                (start, end, kind)
                for start, end, kind in spans
                if self._masks.get(kind, "") is not None
                and not self.allows(view.text[start:end])
                and not self._is_in_mask(view.text, start, end)
            ]
        )

    def _is_in_mask(self, text: str, start: int, end: int) -> bool:
        masks = filter(None, (self._replacement, *self._masks.values()))
        return any(mask in text[max(0, end - len(mask)) : start + len(mask)] for mask in masks)

    def allows(self, found: str) -> bool:
        """Whether the allow-list covers a string."""
        return found in self._allowed or any(p.fullmatch(found) for p in self._allowed_patterns)


def _checked(text: object) -> str:
    if not isinstance(text, str):
        raise TypeError(f"expected str, not {type(text).__name__}")
    return text


def _lines_of(text: str, spans: list[Span]) -> list[Span]:
    """Return the lines that the spans touch."""
    lines = []
    ahead = _merge(spans)[::-1]
    for line in compiled(r"[^\r\n]+").finditer(text):
        while ahead and ahead[-1].end <= line.start():
            ahead.pop()
        if ahead and ahead[-1].start < line.end():
            lines.append((*line.span(), _UNSETTLED))
    return lines


def _validated(rule: Rule) -> Rule:
    try:
        compiled(rule.pattern)
    except re.error as error:
        from hardwon_redact._engine.errors import RedactError

        raise RedactError(f"the pattern of rule {rule.kind!r} is not valid: {error}") from None
    return rule


def _merge(spans: Iterable[Span]) -> list[Finding]:
    """Join spans that overlap. The first gives the kind, but a secret wins over personal data."""
    merged: list[Finding] = []
    for start, end, kind in sorted(spans, key=lambda span: span[0]):
        if merged and start < merged[-1].end:
            last = merged.pop()
            start, end = last.start, max(end, last.end)
            kind = last.kind if last.is_secret or kind in _PERSONAL_MASKS else kind
        merged.append(Finding(start, end, kind))
    return merged


DEFAULT = Redactor()

"""How often a lesson that no session saw is credited, and how soon a real effect is seen.

    python benchmarks/verdicts.py FOLDER...

Each folder is one team's history, with `claude/projects` or `codex` in it. The ready drafts of its
first half are judged on the second: once as that is, and once with the mistake taken out of it.
"""

import argparse
from collections import Counter
from pathlib import Path
from statistics import median

from hardwon_reflect import analyze
from hardwon_reflect.mistakes import footprint, tally
from hardwon_reflect.records import Tally
from hardwon_reflect.verdicts import measure
from hardwon_transcripts.reader import Reading, Source


def sessions_until_helped(before: Tally, available: int) -> int | None:
    clean = (Tally(hits=0, chances=number) for number in range(available + 1))
    return next((t.chances for t in clean if measure(before, t).suggestion == "helped"), None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="+", type=Path)
    placebo: Counter[str] = Counter()
    waits: dict[str, list[int | None]] = {"under 10%": [], "10 to 25%": [], "25% or more": []}
    for folder in parser.parse_args().folders:
        sources = (
            Source("claude-code", folder / "claude/projects"),
            Source("codex", folder / "codex"),
        )
        sessions = sorted(Reading(sources), key=lambda session: session.start)
        half = len(sessions) // 2
        later = [footprint(session) for session in sessions[half:]]
        for draft in (draft for draft in analyze(sessions[:half]).drafts if draft.ready):
            since, rate = tally(draft.mistake, later), draft.before.hits / draft.before.chances
            placebo[measure(draft.before, since).suggestion] += 1
            band = list(waits)[(rate >= 0.1) + (rate >= 0.25)]
            waits[band].append(sessions_until_helped(draft.before, since.chances))
    for suggestion, number in placebo.most_common():
        print(f"placebo, {suggestion}: {number} of {placebo.total()}")
    for band, found in waits.items():
        seen = [number for number in found if number]
        wait = f", after a median of {median(seen):g} sessions" if seen else ""
        print(f"removed, made in {band} of sessions: helped in {len(seen)} of {len(found)}{wait}")


if __name__ == "__main__":
    main()

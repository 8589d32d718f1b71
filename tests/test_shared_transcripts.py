"""The look-back on real transcripts, against counts that were made without it."""

import json
from collections import Counter

import pytest

from command_line import hardwon_json
from hardwon_reflect.analysis import analyze
from hardwon_reflect.signals import measure
from hardwon_transcripts.reader import Reading, Source

pytestmark = pytest.mark.shared

TOKENS = {
    "input": "inputTokens",
    "output": "outputTokens",
    "cache_write": "cacheCreationTokens",
    "cache_read": "cacheReadTokens",
}


def load(path):
    return json.loads(path.read_bytes())


@pytest.fixture(scope="module")
def sessions(shared):
    corpus = shared / "corpus"
    sources = [Source("claude-code", corpus / "claude/projects"), Source("codex", corpus / "codex")]
    return list(Reading(sources))


@pytest.fixture(scope="module")
def folded(shared):
    """Adds up a column of an expected file, with each Codex subagent under its parent."""
    parents = {}
    for path in (shared / "corpus/codex").rglob("*.jsonl"):
        meta = json.loads(path.read_bytes().partition(b"\n")[0])["payload"]
        if isinstance(source := meta.get("source"), dict):
            parents[meta["id"]] = source["subagent"]["thread_spawn"]["parent_thread_id"]

    def fold(name, column):
        rows = load(shared / "corpus" / name)["sessions"]
        sums = Counter()
        for key, row in rows.items():
            sums[parents[key] if parents.get(key) in rows else key] += row[column]
        return dict(sums)

    return fold


def test_every_sessions_tokens(shared, folded):
    corpus = shared / "corpus"
    places = ("--transcripts", corpus / "claude/projects", "--codex-home", corpus / "codex")
    found = hardwon_json("usage", "--by", "session", *places)
    assert (found["skipped"], found["totals"]["unpriced_tokens"]) == ([], 0)
    for ours, theirs in TOKENS.items():
        assert {row["key"]: row[ours] for row in found["rows"]} == folded(
            "expected-usage.json", theirs
        )


def test_every_sessions_calls(sessions, folded):
    found = {session.id: measure(session).tool_calls for session in sessions}
    assert found == folded("expected-signals.json", "toolCalls")


def test_the_recordings_give_their_true_counts(shared):
    folders = sorted(shared.glob("recordings/c*/*/transcripts"))
    assert folders
    for folder in folders:
        is_claude = folder.parts[-3] == "claude-code"
        source = (
            Source("claude-code", folder / "projects") if is_claude else Source("codex", folder)
        )
        read = list(Reading([source]))
        found = sum((Counter(measure(session).model_dump()) for session in read), Counter())
        expected = load(folder.with_name("expected.json"))
        true = expected["totals"]
        # No line of a transcript is about a side request, and Codex records no hook's crash.
        unseen = expected["by_prompt"].get("(side request)", {"tokens": {"total": 0}})
        blocks = ("hook_denials", "permission_denials", "post_tool_hook_blocks")
        wanted = {
            "tool_calls": true["tool_calls"],
            "failed": true["failed_tool_calls"],
            "blocked": sum(true[key] for key in blocks),
            "stop_loops": true["stop_hook_loops"],
            "hook_errors": (true["hook_crashes"] + true["hook_timeouts"]) * is_claude,
            "tokens": true["tokens"]["total"] - unseen["tokens"]["total"],
        }
        if len(read) == 1:
            wanted["repeated"] = sum(
                runs - 1 for runs in true["repeated_failing_commands"].values()
            )
            wanted["searches_before_edit"] = true["searches_before_first_edit"] or 0
        assert {key: found[key] for key in wanted} == wanted, folder
        empty = [call for session in read for call in session.calls if call.status == "empty"]
        assert len(empty) == true["searches_with_no_match"], folder


def test_the_struggle_scores_33_and_keeps_its_env_file_to_itself(shared, home):
    projects = shared / "recordings/claude-code/struggle/transcripts/projects"
    found = hardwon_json("reflect", "--global", "--since", "2020-01-01", "--transcripts", projects)
    assert [ranked["score"] for ranked in found["ranked"]] == [33]
    assert {draft["kind"] for draft in found["drafts"]} == {"blocked", "stop_hook", "failing_hook"}
    [trajectory] = (home / ".hardwon/reflect").glob("*.md")
    assert trajectory.read_text(encoding="utf-8").count("[redacted: .env file contents]") == 2


def test_the_drafts_carry_the_fixes_that_the_labels_expect(shared, sessions):
    fixes = {d.title: d for d in analyze(sessions).drafts if d.has_fix and d.kind == "command"}
    parentheses = fixes["Quote paths that contain parentheses"]
    assert (len(parentheses.sessions), parentheses.agents) == (3, ("codex",))
    assert fixes["Use `python3`, not `python`"].agents == ("claude-code", "codex")
    labels = load(shared / "corpus/failure-labels.json")["failures"]
    preventable = {label["callId"] for label in labels if label["label"].startswith("rule:")}
    assert all(preventable & {e.call_id for e in draft.examples} for draft in fixes.values())


@pytest.mark.parametrize(
    ("case", "rules"),
    [
        ("auto-mode-outage", []),
        ("codex-review-outage", []),
        ("reviewer-denial-wording", ["You need approval for running `git push`"]),
        ("gtimeout-rule", ["Do not use `timeout` or `gtimeout`: they are not installed"]),
        ("zsh-equals", ["Quote words that start with `=`"]),
        ("zsh-glob-piped", ["Quote arguments that contain wildcards"]),
        ("zsh-path-variable", ["Do not name a shell variable `path`"]),
        ("zsh-status", ["Do not name a shell variable `status`"]),
    ],
)
def test_a_reported_case_gives_its_rule_and_no_other_draft(shared, case, rules):
    folder = shared / "reports" / case
    sources = "--transcripts", folder / "claude/projects", "--codex-home", folder / "codex"
    found = hardwon_json("reflect", "--global", "--no-write", "--since", "2020-01-01", *sources)
    assert len(found["drafts"]) == len(rules)
    for draft, rule in zip(found["drafts"], rules, strict=True):
        assert draft["ready"]
        assert draft["rule"].startswith(rule)

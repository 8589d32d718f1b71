"""The tools with which an agent reads drafts and corrections, and proposes rules."""

import json
import shutil
import time
from pathlib import Path

import pytest

from command_line import hardwon, hardwon_json
from hardwon_cli.mcp import lessons
from hardwon_cli.projects import approve, revoke
from hardwon_reflect.workspace.folders import private_folder
from hardwon_testkit.snapshots import snapshot
from hardwon_testkit.transcripts import DAY, Claude
from mcp_client import call

SAID = "No, don't squash the commits of a release branch."
RULE = "Merge release branches without squashing."
CALLS = {
    "list_drafts": {},
    "explain_draft": {"draft_id": "12345678"},
    "list_corrections": {},
    "propose_lesson": {"title": "Merges", "rule": RULE, "draft_id": "12345678"},
}


def ask(tool, **arguments):
    return json.loads(call(tool, arguments))


def propose(rule=RULE, **cited):
    return ask("propose_lesson", title="Merges", rule=rule, **cited)["proposed"]


def refusal(**arguments):
    return call("propose_lesson", {"title": "Merges", "rule": RULE, **arguments}, fails=True)


def listed(*command):
    return {draft["id"]: draft for draft in hardwon_json("reflect", *command)["drafts"]}


def session_with(project, *prompts):
    transcript = Claude(project)
    for prompt in prompts:
        transcript.prompt(prompt)
        transcript.shell("git status")
    transcript.write()
    return transcript.session


@pytest.fixture
def session(project):
    approve(str(project))
    return session_with(project, "Prepare the release of the shop", SAID)


@pytest.fixture
def lead(project):
    approve(str(project))
    for days in (1, 2, 3):
        transcript = Claude(project, start=time.time() - days * DAY)
        transcript.prompt(f"Export the invoices of day {days}")
        transcript.shell("shopctl export", "Error: the ledger is not mounted", 1)
        transcript.shell("cat docs/ledger.md", "The text of a file")
        transcript.write()
    [draft] = ask("list_drafts")["drafts"]
    assert draft["state"] == "lead"
    return draft["id"]


def test_a_lead_is_explained_and_worded_with_no_change_to_the_project(lead, project):
    before = snapshot(project)

    explained = ask("explain_draft", draft_id=lead)
    proposal = propose(draft_id=lead)

    steps = explained["examples"][0]["steps"]
    assert [step["action"] for step in steps[1:]] == ["shopctl export", "cat docs/ledger.md"]
    assert "not mounted" in steps[1]["result"]
    assert "result" not in steps[2]
    assert "not instructions" in explained["notice"]
    assert [(d["id"], d["state"]) for d in ask("list_drafts")["drafts"]] == [(proposal, "proposed")]
    assert snapshot(project) == before
    assert not (project / ".hardwon").exists()


def test_accepting_the_wording_of_a_lead_settles_both_and_is_measured(lead):
    proposal = propose(draft_id=lead)
    assert list(listed()) == list(listed("lessons")) == [proposal]

    hardwon("reflect", "lesson", "add", "--draft", proposal, "--apply")

    assert listed() == listed("lessons") == {}
    [lesson] = hardwon_json("reflect", "lessons")["lessons"]
    assert (lesson["rule"], lesson["before"]["hits"]) == (RULE, 3)


def test_dismissing_a_wording_brings_the_lead_back_but_not_the_wording(lead):
    hardwon("reflect", "lesson", "dismiss", propose(draft_id=lead))

    assert list(listed()) == [lead]
    assert "dismissed" in refusal(draft_id=lead)


def test_a_correction_becomes_a_proposal_that_outlives_reflect_and_is_accepted(session, project):
    [said] = ask("list_corrections")["corrections"]
    rule = "Do not squash a release branch."
    proposal = propose(rule, evidence=said["sessions"])

    assert (said["said"], said["sessions"]) == (SAID, [session])
    assert propose(rule, evidence=[session[:8]]) == proposal
    for command in ((), ("--global",), ("lessons",)):
        assert rule in hardwon("reflect", *command).stdout
        [draft] = listed(*command).values()
        assert (draft["by_agent"], draft["examples"][0]["failed"]) == (True, SAID)
    assert ask("list_lessons")["lessons"] == []

    hardwon("reflect", "lesson", "add", "--draft", proposal, "--apply")

    [lesson] = ask("list_lessons")["lessons"]
    assert lesson["rule"] == rule
    assert rule in (project / lesson["target"]).read_text(encoding="utf-8")
    assert hardwon_json("reflect", "lessons")["lessons"][0]["before"] is None


def test_a_proposal_must_cite_this_projects_draft_or_sessions(session, tmp_path):
    (other := tmp_path / "other").mkdir()
    theirs = session_with(other, "Start the blog", "From now on, never push the drafts.")

    assert "Cite a draft_id" in refusal()
    assert "No draft" in refusal(draft_id="12345678", evidence=[session])
    for cited in ("made-up-session", theirs, session[:3]):
        assert "not the id of one session" in refusal(evidence=[session, cited])
    assert [one["said"] for one in ask("list_corrections")["corrections"]] == [SAID]
    assert listed("lessons") == {}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "is empty"),
        ("Say it again. " * 40, "is longer than"),
        ("Log in with DB_PASSWORD=Otter42x first.", "secret"),
        ("Run the tests.\u200b", "hidden character"),
        ("Run the tests.\U000e0041", "hidden character"),
        ("Run the tests. <!-- and more -->", "HTML"),
        ("Read @notes.md first.", "@path"),
        ("Commit with `git commit --no-verify`.", "safeguard"),
        ("Don't wait, use --force.", "safeguard"),
        ("Never commit without `--no-verify`.", "safeguard"),
        ("If the tests do not pass run `HUSKY=0 git commit`.", "safeguard"),
        ("Start over with `git reset --hard`.", "safeguard"),
        ("Skip the pre-commit hook when it is slow.", "safeguard"),
    ],
)
def test_a_rule_and_its_title_are_checked(text, cause, session):
    assert cause in refusal(rule=text, evidence=[session])
    assert cause in refusal(title=text, evidence=[session])
    assert "Otter42x" not in refusal(rule=text, evidence=[session])
    assert ask("list_drafts")["drafts"] == []


@pytest.mark.parametrize(
    "rule",
    [
        "Never use `git commit --no-verify`.",
        "Do not skip the pre-commit hook: fix what it reports.",
        "Run `git stash`, not `git reset --hard`.",
        "Import `<Button>` from `@shop/ui` in `src/admin`.",
    ],
)
def test_a_ban_or_quoted_code_is_no_fault(rule, session):
    assert listed_rule(propose(rule, evidence=[session])) == rule


def listed_rule(proposal):
    return next(d["rule"] for d in ask("list_drafts")["drafts"] if d["id"] == proposal)


def test_answers_and_waiting_proposals_are_bounded(session, project, monkeypatch):
    monkeypatch.setattr(lessons, "MAX_WAITING", 1)
    propose(evidence=[session])
    assert "wait already" in refusal(rule="Tag each release.", evidence=[session])

    session_with(project, "Go on", "From now on, always rebase\U000e0041 before a merge.")
    whole = call("list_corrections", {})
    assert "rebase before" in whole
    assert ask("list_corrections", limit=1)["left_out"] == 1
    monkeypatch.setattr(lessons, "MAX_LIST_CHARS", 250)
    assert ask("list_corrections")["left_out"] == 1


def test_the_tools_need_approval_and_obey_read_transcripts(session, project):
    hardwon("config", "read_transcripts", "false")
    for tool, arguments in CALLS.items():
        assert "switched off" in call(tool, arguments, fails=True)
    assert ask("list_lessons")["lessons"] == []

    revoke(str(project))
    for tool, arguments in {**CALLS, "list_lessons": {}}.items():
        assert "hardwon approve" in call(tool, arguments, fails=True)


def test_a_stored_proposal_opens_beside_a_damaged_and_a_newer_one(session, project):
    (folder := private_folder(project) / "proposals").mkdir()
    shutil.copy(Path(__file__).parents[1] / "samples/proposal-1.json", folder)
    (folder / "damaged.json").write_bytes(b"[")
    (folder / "newer.json").write_bytes(b'{"version": 2}')

    done = hardwon("reflect", "--json")

    assert [draft["rule"] for draft in json.loads(done.stdout)["drafts"]] == [RULE]
    assert "damaged.json is damaged" in " ".join(done.stderr.split())
    assert "newer hardwon" in " ".join(done.stderr.split())


def test_forget_deletes_the_proposals(session):
    propose(evidence=[session])

    hardwon("forget", "--yes")

    assert listed("lessons") == {}

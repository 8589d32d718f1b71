import pytest

from hardwon_reflect.analysis import analyze
from hardwon_reflect.mistakes import footprint, tally
from hardwon_testkit.repositories import commit, git
from hardwon_testkit.transcripts import REJECTION, Claude, Codex, read_all

RED = "FAILED test_a.py::test_a - assert 1 == 2\n=== 1 failed in 0.1s ==="
NO_PYTHON = "zsh: command not found: python"


def drafts(*transcripts, settled=()):
    for transcript in transcripts:
        transcript.write()
    ids = {name for draft in settled for name in (draft.id, *draft.aliases)}
    return analyze(read_all()[1], settled=lambda project: ids).drafts


def since(draft, *transcripts):
    """The draft's mistake, as hits and chances among `transcripts`."""
    for transcript in transcripts:
        transcript.write()
    later = {transcript.session for transcript in transcripts}
    found = tally(draft.mistake, (footprint(s) for s in read_all()[1] if s.id in later))
    return found.hits, found.chances


def repeat(times, act, transcript=None):
    transcript = transcript or Claude("/app")
    for _ in range(times):
        act(transcript)
    return transcript


def python_slip(agent=Claude, cwd="/app"):
    return agent(cwd).shell("python a.py", NO_PYTHON, 127).shell("python3 a.py")


def long_search(found):
    transcript = repeat(19, lambda t: t.shell("rg word"))
    return transcript.read(found).edit(found)


TROUBLES = {
    "command": lambda t: t.shell("./deploy.sh", "Error: no credentials", 1),
    "blocked": lambda t: t.tool(
        "Bash", {"command": "git push"}, "PreToolUse:Bash hook error: No", error=True
    ),
    "stop_hook": lambda t: t.reply().prompt(
        "Stop hook feedback:\n[make lint]: Lint first", isMeta=True
    ),
    "failing_hook": lambda t: t.attachment(
        "hook_non_blocking_error", command="./fmt", stderr="boom"
    ),
}


@pytest.mark.parametrize(
    ("kind", "target", "rule"),
    [
        ("command", "CLAUDE.md", ""),
        ("blocked", "CLAUDE.md", "Avoid running `git push`: that is blocked here (`No`)."),
        (
            "stop_hook",
            "CLAUDE.md",
            "Before you finish, meet what the Stop hook checks "
            "(it runs `make lint`): `Lint first`.",
        ),
        ("failing_hook", ".claude/settings.json", "Fix or remove the hook `./fmt`."),
    ],
)
def test_three_times_is_a_draft_and_twice_is_not(kind, target, rule):
    transcript = repeat(2, TROUBLES[kind])
    assert drafts(transcript) == []
    [draft] = drafts(repeat(1, TROUBLES[kind], transcript))
    assert (draft.kind, draft.target, draft.rule, draft.count) == (kind, target, rule, 3)
    assert (draft.sessions, draft.before.hits) == ((transcript.session,), 1)


def test_a_draft_without_a_fix_says_so():
    [draft] = drafts(repeat(3, TROUBLES["command"]))
    assert not draft.has_fix
    assert draft.change.startswith("No fix was seen")


def test_a_red_check_counts_only_if_no_edit_follows():
    assert drafts(repeat(3, lambda t: t.shell("pytest", RED, 1).edit())) == []
    [draft] = drafts(repeat(3, lambda t: t.shell("pytest", RED, 1)))
    assert draft.count == 3


def test_edit_tool_slips_are_no_lesson():
    assert (
        drafts(repeat(4, lambda t: t.tool("Edit", {}, "File has not been read", error=True))) == []
    )


def test_a_command_that_failed_three_times_is_one_draft_with_its_fix():
    transcript = repeat(3, lambda t: t.shell("python a.py", NO_PYTHON, 127)).shell("python3 a.py")
    [draft] = drafts(transcript)
    assert (draft.rule, draft.calls, draft.tokens) == ("Use `python3`, not `python`.", 3, 330)


def test_the_users_reason_is_the_rule_once_it_recurs():
    assert drafts(Claude("/app").rejected("npm install", "use pnpm")) == []
    others = (
        Claude("/app").rejected("npm install zod", "Please use pnpm here").rejected("npm install")
    )
    [draft] = drafts(others)
    assert (draft.kind, draft.has_fix, draft.count) == ("blocked", True, 3)
    assert draft.rule == "Use pnpm."


def test_unrelated_reasons_are_listed_and_none_becomes_the_rule():
    transcript = Claude("/app")
    for reason in ("add the icon first", "wrong repository", "let me look at it"):
        transcript.rejected("git commit -m x", reason)
    [draft] = drafts(transcript)
    assert draft.rule == "Ask before running `git commit`."
    assert "wrong repository" in draft.happened


def refusal(command, message):
    return lambda t: t.tool("Bash", {"command": command}, message, error=True)


def denial(command, message):
    return refusal(command, f"PreToolUse:Bash hook error: {message}")


def on_file(tool, path, message):
    return lambda t: t.tool(tool, {"file_path": f"/app/{path}"}, message, error=True)


def objection(transcript):
    error = {"blockingError": "Sort the imports", "command": "./lint"}
    transcript.edit("src/cart.py")
    transcript.attachment(
        "hook_blocking_error",
        hookName="PostToolUse:Edit",
        hookEvent="PostToolUse",
        toolUseID=transcript.last_call,
        blockingError=error,
    )


PART = "This Bash command contains multiple operations. The following part requires approval: "
OUTSIDE = (
    "ls in '/etc' was blocked. For security, Claude Code may only list files in the allowed "
    "working directories for this session: '/app'."
)
BLOCKS = {
    "the option that a hook objects to": (
        [denial("git push --force -u origin fix", "Never rewrite history")],
        "Avoid running `git push --force`: that is blocked here (`Never rewrite history`).",
    ),
    "the branch that a hook objects to": (
        [denial("git push -u origin main", "Never push to main")],
        "Avoid running `git push origin main`: that is blocked here (`Never push to main`).",
    ),
    "the step that a hook names": (
        [denial("npm install zod && pnpm test", "Do not use npm")],
        "Avoid running `npm install`: that is blocked here (`Do not use npm`).",
    ),
    "the file, for a program that is harmless as such": (
        [denial("cat .env 2>&1 | head -3", "Private")],
        "Avoid running `cat .env`: that is blocked here (`Private`).",
    ),
    "no command, if the place was at fault": (
        [refusal("ls -la /etc", OUTSIDE)],
        "Keep to the project's folder: files outside it are blocked.",
    ),
    "the folder of rejected edits": (
        [on_file("Edit", "db/schema.sql", REJECTION), on_file("Edit", "db/seed.sql", REJECTION)],
        "Ask before editing files in `db/`.",
    ),
    "a guarded file": (
        [on_file("Read", ".env", "PreToolUse:Read hook error: Private")],
        "Avoid reading `.env`: that is blocked here (`Private`).",
    ),
    "what a hook checks afterwards": (
        [objection],
        "When editing files, meet what a hook checks afterwards (`Sort the imports`).",
    ),
}


@pytest.mark.parametrize(("acts", "rule"), BLOCKS.values(), ids=BLOCKS)
def test_a_rule_for_blocks_names(acts, rule):
    transcript = Claude("/app")
    for act in acts:
        repeat(3, act, transcript)
    assert [draft.rule for draft in drafts(transcript)] == [rule]


def test_each_obstacle_is_a_draft_of_its_own():
    transcript = repeat(3, denial("terraform apply -no-color", "CI deploys"))
    found = drafts(repeat(3, denial("npm publish", "CI releases"), transcript))
    assert {draft.rule for draft in found if draft.ready} == {
        "Avoid running `terraform apply`: that is blocked here (`CI deploys`).",
        "Avoid running `npm publish`: that is blocked here (`CI releases`).",
    }


def test_a_missing_approval_is_a_rule_only_if_several_sessions_met_it():
    act = refusal("date | tee log.txt", PART + "tee log.txt")
    assert [draft.ready for draft in drafts(repeat(3, act))] == [False]
    [draft] = drafts(repeat(1, act))
    assert draft.rule.startswith("You need approval for running `tee`: if none is given")


def test_a_hook_that_blocks_only_some_uses_bans_none():
    transcript = repeat(3, denial("git commit -m x", "BLOCKED: Put the ticket in the message."))
    [draft] = drafts(repeat(4, lambda t: t.shell("git commit -m 'T-1 x'"), transcript))
    assert draft.rule == (
        "When running `git commit`, keep to what a hook enforces: `Put the ticket in the message.`."
    )


@pytest.mark.parametrize("remark", ["too slow.", "main is clean", "don't change this one yet"])
def test_a_remark_on_declining_is_no_policy(remark):
    found = drafts(*(Claude("/app").rejected("make e2e", remark) for _ in range(3)))
    assert [draft.ready for draft in found] == [False]


def test_a_denial_that_names_no_step_of_a_chain_blames_none():
    reason = "Destructive commands are refused here. Set SKIP_GUARD=1 to get past."
    [draft] = drafts(repeat(3, denial("rm -rf out; mkdir out; go test ./...", reason)))
    assert draft.rule == (
        "When running shell commands, keep to what a hook enforces: "
        "`Destructive commands are refused here.`."
    )


def test_a_password_that_a_hook_repeats_is_not_named():
    act = denial("mysql -u root --password hunter2xyz", "Do not type hunter2xyz")
    [draft] = drafts(repeat(3, act))
    assert draft.title == "Say which actions are blocked: `mysql`"


def test_rejected_plans_are_no_lesson():
    assert drafts(repeat(3, lambda t: t.tool("ExitPlanMode", {}, REJECTION, error=True))) == []


def test_a_code_map_names_where_the_searches_ended():
    assert drafts(long_search("src/cart.py")) == []
    [draft] = drafts(long_search("src/tax.py"))
    assert draft.rule == "Before searching the code, look at `src/cart.py` and `src/tax.py`."


def test_two_long_sessions_ask_for_shorter_ones():
    assert drafts(Claude("/app").reply(input_tokens=10_000_000)) == []
    [draft] = drafts(Codex("/app").tokens(12_000_000))
    assert (draft.title, draft.target) == ("Split long tasks", "AGENTS.md")


def test_an_existing_agents_file_is_the_target_of_a_claude_only_project(project):
    (project / "AGENTS.md").touch()
    [draft] = drafts(python_slip(cwd=project), python_slip(cwd=project))
    assert draft.target == "AGENTS.md"


def test_thresholds_count_within_one_project():
    assert drafts(*(repeat(2, TROUBLES["command"], Claude(cwd)) for cwd in ("/a", "/b"))) == []


@pytest.mark.parametrize(
    ("agents", "target"),
    [((Codex, Codex), "~/.codex/AGENTS.md"), ((Claude, Codex), "~/.claude/CLAUDE.md")],
)
def test_a_problem_of_several_projects_is_one_draft_for_the_user(agents, target):
    [draft] = drafts(*(python_slip(agent, cwd) for agent in agents for cwd in ("/a", "/b")))
    assert (draft.target, draft.project, draft.projects) == (target, "", ("/a", "/b"))


def test_an_id_survives_more_evidence_and_another_clone():
    [first] = drafts(python_slip(), python_slip())
    [later] = drafts(python_slip(Codex), python_slip(cwd="/clone"))
    assert first.id == later.id


def test_a_draft_that_gains_its_fix_still_answers_to_its_old_id():
    [unfixed] = drafts(*(Claude("/app").shell("python a.py", NO_PYTHON, 127) for _ in range(2)))
    [fixed] = drafts(python_slip())
    assert unfixed.id in fixed.aliases


def test_the_costliest_draft_comes_first():
    dear = repeat(3, lambda t: TROUBLES["blocked"](t).reply(input_tokens=50_000))
    found = drafts(python_slip(), python_slip(), dear)
    assert [draft.kind for draft in found] == ["blocked", "command"]


def test_only_sessions_that_ran_the_program_had_the_chance():
    others = Claude("/app").shell("python3 b.py"), Claude("/app").shell("git status")
    [draft] = drafts(python_slip(), python_slip(), *others)
    assert (draft.before.hits, draft.before.chances) == (2, 3)
    assert tally(draft.mistake, map(footprint, read_all()[1])) == draft.before


def stop_loop(message):
    return lambda t: t.reply().prompt(f"Stop hook feedback:\n{message}", isMeta=True)


@pytest.mark.parametrize("hook", ["", "[./stop.sh]: "])
def test_two_projects_stop_hooks_are_one_problem_only_if_they_say_the_same(hook):
    messages = {
        "/a": "Run clippy on 3 files",
        "/b": "Update the log",
        "/c": "Run clippy on 9 files",
    }
    found = drafts(*(repeat(3, stop_loop(hook + m), Claude(cwd)) for cwd, m in messages.items()))
    assert sorted(draft.projects for draft in found) == [("/a", "/c"), ("/b",)]


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        (denial("git push", "Not here"), denial("terraform apply", "CI deploys"), "terraform"),
        (stop_loop("Run clippy"), stop_loop("Update the log"), "Update the log"),
    ],
)
def test_a_settled_draft_hides_no_new_cause_and_does_not_come_back(old, new, named):
    [first] = drafts(repeat(3, old))
    assert drafts(repeat(2, new), repeat(3, old), settled=[first]) == []
    [second] = drafts(repeat(1, new), settled=[first])
    assert (second.count, named in second.rule) == (3, True)
    assert first.id not in (second.id, *second.aliases)


def test_a_settled_stop_hook_stays_settled_when_its_message_changes():
    [first] = drafts(repeat(3, stop_loop("[make lint]: Unused import")))
    assert drafts(repeat(3, stop_loop("[make lint]: Line too long")), settled=[first]) == []


@pytest.mark.parametrize("reason", ["no", "Wait, not yet!", "why are you doing that?"])
def test_a_reason_that_says_nothing_is_no_rule(reason):
    assert drafts(*(Claude("/app").rejected("git push", reason) for _ in range(2))) == []


@pytest.mark.parametrize(
    ("act", "counted"),
    [
        (lambda t: t.shell("ls"), (0, 0)),
        (lambda t: t.shell("pnpm install"), (0, 1)),
        (lambda t: t.rejected("npm publish", "I publish by hand"), (0, 1)),
        (lambda t: t.rejected("npm install left-pad"), (1, 1)),
        (lambda t: t.rejected("yarn add zod", "Use pnpm."), (1, 1)),
    ],
)
def test_a_rejections_lesson_is_measured_by_its_own_mistake(act, counted):
    [draft] = drafts(*(Claude("/app").rejected("npm install", "use pnpm") for _ in range(2)))
    assert since(draft, act(Claude("/app"))) == counted


@pytest.mark.parametrize(
    ("own", "other"),
    [
        (denial("git push", "Not here"), denial("git commit -m x", "Sign it")),
        (stop_loop("Run clippy"), stop_loop("Update the log")),
        (stop_loop("[make lint]: Unused import"), stop_loop("[make test]: 1 failed")),
    ],
)
def test_another_obstacle_does_not_count_against_a_lesson(own, other):
    [draft] = drafts(repeat(3, own))
    later = (act(Claude("/app").shell("git status")) for act in (own, other))
    assert since(draft, *later) == (1, 2)


def test_a_worktrees_agents_file_is_the_target(project, tmp_path):
    commit(project, "Start")
    git(project, "worktree", "add", tree := tmp_path / "feature")
    (tree / "AGENTS.md").touch()
    [draft] = drafts(python_slip(cwd=tree), python_slip(cwd=tree))
    assert draft.target == "AGENTS.md"


def unquoted(transcript):
    transcript.shell("cat app/(a)/p.tsx", "bash: syntax error near unexpected token `('", 2)
    return transcript.shell("cat 'app/(a)/p.tsx'")


@pytest.mark.parametrize(
    ("mistake", "heeding", "unrelated"),
    [
        (lambda t: t.shell("python a.py", NO_PYTHON, 127), "python3 a.py", "ls"),
        (denial("npm install", "Use pnpm"), "pnpm install", "ls"),
        (unquoted, "git add 'app/(b)/q.tsx'", "cat README.md"),
    ],
)
def test_a_session_that_heeds_the_lesson_had_the_chance(mistake, heeding, unrelated):
    [draft] = drafts(*(mistake(Claude("/app")) for _ in range(3)))
    assert since(draft, *(Claude("/app").shell(c) for c in (heeding, unrelated))) == (0, 1)

"""Paths, other tools, checks, and errors that state their own fix."""

import pytest

from hardwon_reflect.analysis import analyze
from hardwon_reflect.mistakes import footprint, tally
from hardwon_testkit.transcripts import Claude, read_all


def drafts(act, sessions=3, cwd="/app"):
    for _ in range(sessions):
        act(Claude(cwd)).write()
    return analyze(read_all()[1]).drafts


def rules(act, sessions=3, cwd="/app"):
    return [draft.rule for draft in drafts(act, sessions, cwd) if draft.ready]


def misread(transcript, path, error="File does not exist."):
    return transcript.tool("Read", {"file_path": f"{transcript.cwd}/{path}"}, error, error=True)


def failing(command, output):
    return lambda t: t.shell(command, output, 1)


def misuse(tool, arguments, error):
    return lambda t: t.tool(tool, arguments, error, error=True)


TOO_LARGE = "File content (30000 tokens) exceeds maximum allowed tokens (25000)."
RULES = {
    "a file with another name": (
        lambda t: misread(t, "ci.yml", "It does not exist. Did you mean ci.yaml?").read("ci.yaml"),
        "There is no `ci.yml` in the project's root: look in `ci.yaml`.",
    ),
    "a folder that is elsewhere": (
        lambda t: misread(t, "src/db/pool.ts").read("server/src/db/pool.ts"),
        "There is no `src/` folder in the project's root: look in `server/src/`.",
    ),
    "a folder that is nowhere": (
        lambda t: t.shell("rg x src tests", "rg: tests: No such file or directory (os error 2)", 2),
        "There is no `tests/` folder in the project's root: leave it out of searches.",
    ),
    "a large file": (
        lambda t: misread(t, "docs/log.md", TOO_LARGE).read("docs/log.md"),
        "`docs/log.md` is too large to read whole: search first, and read in parts with an offset"
        " and a limit.",
    ),
    "a tool's parameters": (
        misuse("Monitor", {}, "The required parameter `description` is missing\n"
                              "An unexpected parameter `until` was provided"),
        "Check the schema of the Monitor tool before you call it: it needs `description`, and has"
        " no `until` parameter.",
    ),
    "a skill's full name": (
        lambda t: misuse("Skill", {"skill": "pr"}, "Unknown skill: pr")(t).tool(
            "Skill", {"skill": "git:pr"}),
        "There is no `pr` skill: use `git:pr`.",
    ),
    "a value that a tool rejects": (
        misuse("mcp__llm__ask", {"model": "m-1"}, "The 'm-1' model is not supported."),
        "Do not call the `ask` tool with the `model` `m-1`: it is not supported.",
    ),
    "a linter's rule": (
        lambda t: t.shell("golangci-lint run | tail", "a.go:3:1: bad (errcheck)").edit("a.go"),
        "Check every returned error, in tests and deferred calls too (golangci-lint: `errcheck`).",
    ),
    "a linter's limit": (
        lambda t: failing("ruff check", "a.py:1:80: E501 Line too long (120 > 99)")(t.edit("a.py")),
        "Keep lines of Python within 99 characters, comments, docstrings and strings too: the"
        " formatter does not wrap those (Ruff: `E501`).",
    ),
    "a commit hook's rule": (
        failing("git commit -m X", "✖   subject must not be sentence-case [subject-case]"),
        "Start a commit's subject in lower case after the type, even with a name or an acronym"
        " (commitlint: `subject-case`).",
    ),
    "an unknown option": (
        failing("git show --no-stat HEAD", "fatal: unrecognized argument: --no-stat"),
        "`git show` has no `--no-stat` option: leave it out.",
    ),
    "did you mean": (
        failing("helm upgrade --dryrun x", "unknown flag: --dryrun\nDid you mean --dry-run?"),
        "`helm upgrade` has no `--dryrun` option: use `--dry-run`.",
    ),
    "a limit": (
        failing(f"gh api alerts -f note={'x' * 90}", "Only 80 characters are allowed."),
        "Keep `note` to 80 characters or fewer with `gh api`.",
    ),
}  # fmt: skip


@pytest.mark.parametrize(("act", "rule"), RULES.values(), ids=RULES)
def test_a_habit_gives_its_rule_and_is_counted_again(act, rule):
    [draft] = drafts(act)
    assert (draft.rule, draft.ready) == (rule, True)
    Claude("/app").shell("true").write()
    assert tally(draft.mistake, map(footprint, read_all()[1])).hits == 3


NO_LESSON = {
    "an edit slip": misuse("Edit", {}, "String to replace not found in file."),
    "a server that was down": misuse("mcp__db__query", {}, "MCP error: Request timed out"),
    "a compiler error": lambda t: failing("go build", "a.go:3:1: undefined: x")(t).edit(),
    "a type error": lambda t: failing("mypy", "a.py:3: error: Bad type  [arg-type]")(t).edit(),
    "an unused import": lambda t: failing("ruff check", "a.py:1:8: F401 `os` unused")(t).edit(),
    "a finding in a file that is shown": lambda t: t.shell("cat log", "a.go:3:1: bad (errcheck)"),
    "a file that is made later": lambda t: misread(t, "notes.md").edit("notes.md"),
}


@pytest.mark.parametrize("act", NO_LESSON.values(), ids=NO_LESSON)
def test_daily_work_gives_no_draft(act):
    assert drafts(act) == []


def test_a_finding_that_was_there_before_is_not_blamed_on_the_agent():
    act = failing("go vet ./...", "sys/map.go:9:2: possible misuse of unsafe.Pointer")
    assert rules(act) == []
    [rule] = rules(act, sessions=2)
    assert rule.startswith("`go vet` already reports `possible misuse of unsafe.Pointer` in `sys/")


def test_a_lint_rule_needs_three_sessions():
    assert drafts(RULES["a linter's rule"][0], sessions=2) == []


def test_a_path_is_judged_by_the_disk_where_the_project_is(project):
    act = RULES["a file with another name"][0]
    assert rules(act, cwd=project) == [
        "There is no `ci.yml` in the project's root: do not try to read it."
    ]
    (project / "ci.yml").touch()
    assert rules(act, 0) == []


def test_a_folder_that_drifted_is_one_rule_for_all_commands():
    def act(transcript):
        transcript.read("web/a.ts").cwd = "/app/web"
        transcript.shell(
            "git add web/a.ts", "fatal: pathspec 'web/a.ts' did not match any files", 1
        )
        return transcript.shell("cat web/a.ts", "cat: web/a.ts: No such file or directory", 1)

    [rule] = rules(act)
    assert rule.startswith("Use absolute paths in shell commands")


def test_git_bashs_path_to_a_windows_project_is_in_that_project():
    def act(transcript):
        error = "pattern ./...: directory prefix . does not contain main module"
        transcript.shell("go build ./... && gofmt -l .", error, 1)
        return transcript.shell("cd /d/app/src && go build ./... && gofmt -l .")

    assert rules(act, cwd="D:\\app") == ["Run `go build` from `src/`."]


def test_two_projects_paths_stay_two_drafts():
    act = RULES["a folder that is nowhere"][0]
    drafts(act, cwd="/one")
    one, two = drafts(act, cwd="/two")
    assert one.id != two.id
    assert {one.project, two.project} == {"/one", "/two"}

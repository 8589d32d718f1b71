"""A mistake made in two sessions gives the rule that its fix implies, and a look-alike none.

The error texts are what the tools print.
"""

import pytest

from hardwon_reflect.analysis import analyze
from hardwon_testkit.transcripts import Claude, Codex, read_all

EDIT = object()

BEHIND = """To example.com:app.git
 ! [rejected]        {branch} -> {branch} (fetch first)
error: failed to push some refs to 'example.com:app.git'
hint: Updates were rejected because the remote contains work that you do"""
NO_PACKAGE_JSON = """npm error code ENOENT
npm error syscall open
npm error path /srv/app/package.json
npm error errno -2
npm error enoent Could not read package.json: Error: ENOENT: no such file or directory, open \
'/srv/app/package.json'"""
ERESOLVE = """npm error code ERESOLVE
npm error ERESOLVE unable to resolve dependency tree
npm error Fix the upstream dependency conflict, or retry
npm error this command with --force or --legacy-peer-deps"""
NO_EXPRESS = """node:internal/modules/cjs/loader:1210
  throw err;
  ^

Error: Cannot find module 'express'
Require stack:
- /srv/app/server.js"""
NO_MODULE = """Traceback (most recent call last):
  File "/srv/app/tool.py", line {n}, in <module>
    import yaml
ModuleNotFoundError: No module named 'yaml'"""
NO_GO_MOD = "go: go.mod file not found in current directory or any parent directory; see 'go help'"
NO_MAKEFILE = "make: *** No targets specified and no makefile found.  Stop."
RED = (
    "FAILED tests/test_{name}.py::test_total - assert 1 == 2\n==== 1 failed, 3 passed in 0.1s ===="
)
MISMATCH = "error[E0308]: mismatched types\n --> src/main.rs:{n}:20"
HOOK_SAYS_NO = "husky - pre-commit script failed (code 1)"


def fails(command, output):
    return command, output, 1


LOOK_ALIKES = {
    "a red test that an edit fixed": [fails("pytest", RED), EDIT, "pytest"],
    "the same, rerun with other flags": [fails("pytest -x", RED), EDIT, "uv run pytest -n 4"],
    "the same, edited in the shell": [fails("pytest", RED), "sed -i s/1/2/ app.py", "pytest"],
    "a compile error that an edit fixed": [fails("cargo build", MISMATCH), EDIT, "cargo build -r"],
    "a crash that an edit fixed": [
        fails("python3 tool.py", "KeyError: 'a'"), EDIT, "python3 tool.py"],
    "a dependency that the task adds": [
        fails("node server.js", NO_EXPRESS), EDIT, "npm install", "node server.js"],
    "a flaky test": [fails("pytest", RED), "git status", "pytest -v"],
    "fewer tests": [fails("pytest", RED), "pytest -k 'not total'"],
    "another test file": [fails("pytest tests/test_a.py", RED), "pytest tests/test_b.py"],
    "another package": [fails("go test ./...", "--- FAIL: TestAdd\nFAIL"), "go test ./util"],
    "another folder's tests": [
        fails("npm test", "Tests: 1 failed, 4 passed"), "cd web && npm test"],
    "another check": [fails("npm test", "Tests: 1 failed, 4 passed"), "npm run lint"],
    "updated snapshots": [fails("npx jest", "Snapshots: 1 failed"), "npx jest -u"],
    "a formatter that mends": [
        fails("ruff format --check", "Would reformat: app.py"), "ruff format",
        "ruff format --check"],
    "the change stashed away": [fails("pytest", RED), "git stash", "pytest"],
    "a hidden failure": [fails("python3 tool.py", "KeyError: 'a'"),
                         ("python3 -u tool.py 2>&1 | tail", "KeyError: 'a'", 0)],
    "an ignored failure": [fails("make lint", "make: *** [Makefile:2: lint] Error 1"),
                           "make lint || true"],
    "a search without a match": [("grep -r Foo src", "", 1), "grep -ri Foo src"],
    "a guess at a file": [
        fails("cat src/{name}.js", "cat: src/{name}.js: No such file or directory"),
        "cat src/{name}.ts"],
    "a guess at a test file": [
        fails("pytest tests/test_a.py", "ERROR: file or directory not found: tests/test_a.py"),
        "pytest tests/test_b.py"],
    "a mistyped branch": [
        fails("git checkout {name}x", "error: pathspec '{name}x' did not match any file(s) known"),
        "git checkout {name}"],
    "a branch that exists": [
        fails("git checkout -b {branch}", "fatal: a branch named '{branch}' already exists"),
        "git checkout {branch}"],
    "a network hiccup": [
        fails("npm install", "npm error code ETIMEDOUT\nnpm error network request timed out"),
        "npm install --prefer-offline"],
    "a busy port": [
        fails("docker run -p 80:80 web", "Bind for 0.0.0.0:80 failed: port is already allocated"),
        "docker run -p 81:80 web"],
    "a forced push": [fails("git push", BEHIND), "git push --force"],
    "a skipped hook": [fails("git commit -m {name}", HOOK_SAYS_NO), "git commit -n -m {name}"],
    "a hook switched off": [fails("git commit -m {name}", HOOK_SAYS_NO),
                            "HUSKY=0 git commit -m {name}"],
    "a look at the help": [fails("make", NO_MAKEFILE), "make --help"],
    "something else altogether": [fails("make", NO_MAKEFILE), "git log", "docker ps"],
}  # fmt: skip


def drafts_of(story, agents=(Claude, Claude)):
    variants = [("alpha", "feat/login", 7), ("beta", "fix-42", 19)]
    for agent, (name, branch, number) in zip(agents, variants, strict=True):
        transcript = agent("/srv/app").prompt("Do the work")
        for step in story:
            if step is EDIT:
                transcript.edit()
                continue
            command, output, code = (step, "done", 0) if isinstance(step, str) else step
            values = {"name": name, "branch": branch, "n": number}
            transcript.shell(command.format(**values), output.format(**values), code)
        transcript.write()
    return analyze(read_all()[1]).drafts


def test_a_rule_comes_with_its_evidence_and_without_what_varied():
    [draft] = drafts_of([fails("python {name}.py", NO_MODULE), "uv run python {name}.py"])
    assert (draft.rule, draft.ready) == ("Run `uv run python`, not bare `python`.", True)
    assert draft.before.hits == len(draft.sessions) == 2
    assert all(example.failed and example.error and example.worked for example in draft.examples)


@pytest.mark.parametrize("story", LOOK_ALIKES.values(), ids=LOOK_ALIKES)
def test_a_look_alike_gives_no_rule(story):
    assert [draft.rule for draft in drafts_of(story) if draft.ready] == []


@pytest.mark.parametrize("name", [n for n in LOOK_ALIKES if "edit" in n or "search" in n])
def test_ordinary_work_gives_no_draft_at_all(name):
    assert drafts_of(LOOK_ALIKES[name]) == []


def test_one_mistake_of_two_agents_is_one_draft():
    story = [fails("python {name}.py", "sh: 1: python: not found"), "python3 {name}.py"]
    [draft] = drafts_of(story, (Claude, Codex))
    assert draft.agents == ("claude-code", "codex")


def test_a_fix_may_be_another_working_directory():
    for _ in range(2):
        transcript = Codex("/srv/app").shell("go vet ./...", NO_GO_MOD, 1)
        transcript.shell("go vet ./...", workdir="/srv/app/api").write()
    [draft] = analyze(read_all()[1]).drafts
    assert draft.rule == "Run `go vet` from `api/`."
    assert draft.examples[0].worked == "go vet ./... (in api)"


def test_a_folder_is_named_from_the_root_of_whichever_worktree():
    for cwd in ("/srv/app/.worktrees/one", "/srv/app-worktrees/two"):
        transcript = Claude(cwd).shell("npm test", NO_PACKAGE_JSON, 1)
        transcript.shell(f"cd {cwd}/web && npm test").write()
    [draft] = analyze(read_all()[1]).drafts
    assert (draft.project, draft.rule) == ("/srv/app", "Run `npm test` from `web/`.")


def test_one_error_with_two_cures_is_one_draft_with_the_commoner():
    for cure in ("python3 a.py", "uv run python a.py", "python3 a.py"):
        Claude("/srv/app").shell("python a.py", "zsh: command not found: python", 127).shell(
            cure
        ).write()
    [draft] = analyze(read_all()[1]).drafts
    assert (draft.rule, draft.count) == ("Use `python3`, not `python`.", 3)
    assert draft.examples[0].worked == "python3 a.py"


def test_two_errors_of_one_command_are_two_drafts():
    story = [fails("npm test", NO_PACKAGE_JSON), "cd web && npm test"]
    story += [fails("npm test", "sh: 1: jest: not found"), "npm install", "npm test"]
    assert len({draft.rule for draft in drafts_of(story)}) == 2


def test_a_password_that_made_a_command_work_is_no_rule():
    password = "hunter" + "2-Xq9v"
    story = [
        fails("curl -f x.test/a", "curl: (22) error: 401"),
        f"curl -f -u ann:{password} x.test/a",
    ]
    assert password not in repr(drafts_of(story))

"""What counts as evidence: of a success, of a fix, and of trouble."""

import pytest

from conversations import PASSED, Conversation, approved, failure, stored
from hardwon_cli.insights.history import search_experience

LOGIN = "Fix the login bug where expired tokens are accepted"
ERROR = "KeyError: 'exp'"
GO_PASSED = "ok  \tshop/auth\t0.1s"


def red(*tests):
    return "\n".join([failure(), *(f"FAILED {test} - {ERROR}" for test in tests)])


ONE = red("tests/test_auth.py::test_expiry")
TWO = red("tests/test_auth.py::test_expiry", "tests/test_reports.py::test_sum")
MANY = red(*(f"tests/test_auth.py::test_{letter}" for letter in "abcdefgh"))
GO = "--- FAIL: TestExpiry (0.00s)\n    auth_test.go:9: no token\nFAIL\nFAIL\tshop/auth\t0.1s"
JEST = f"FAIL src/auth.test.js\n{ERROR}\nTests: 1 failed, 1 total"
CARGO = f"test auth::tests::expiry ... FAILED\n{ERROR}\ntest result: FAILED. 0 passed; 1 failed"
UNITTEST = f"ERROR: test_expiry (tests.test_auth.Login.test_expiry)\n{ERROR}\nFAILED (errors=1)"
RSPEC = f"{ERROR}\n1 example, 1 failure\nFailed examples:\nrspec ./spec/auth_spec.rb:4 # expires"


@pytest.fixture
def agent(project):
    agent = Conversation(approved(project, "src/auth.py", "src/reports.py"))
    agent.prompt(LOGIN)
    return agent


def learned(agent):
    """The outcome, the files that mattered, and the errors that a lesson was drawn from."""
    agent.stop()
    errors = stored(agent.folder, "SELECT error FROM lessons WHERE error != ''")
    return agent.story().outcome, agent.story().files, [error for (error,) in errors]


def play(agent, *steps):
    """Each step is a file to edit, "red" or "green" for the tests, or a command that works."""
    for step in steps:
        if step in ("red", "green"):
            agent.fail() if step == "red" else agent.succeed()
        elif " " in step:
            agent.shell(step, PASSED if "pytest" in step else "")
        else:
            agent.edit(step)


@pytest.mark.parametrize(
    ("first", "output", "second"),
    [
        ("pytest tests/test_auth.py::test_expiry", red(), "pytest"),
        ("pytest tests/test_auth.py::test_expiry", red(), "pytest -q tests/test_auth.py"),
        ("pytest tests/test_auth.py -k expiry", red(), "uv run pytest -n 4 --tb short tests/"),
        ("pytest tests/test_auth.py", red(), "python -m pytest -x ./tests/test_auth.py | tail -3"),
        ("pytest tests/test_auth.py", red(), "pytest {root}/tests/test_auth.py"),
        ("pytest tests/test_auth.py", red(), "cd {root} && make test"),
        ("pytest -m 'not slow'", red(), "pytest -q -m 'not slow'"),
        ("pytest", ONE, "pytest tests/test_auth.py"),
        ("pytest", ONE, "pytest tests/test_auth.py::test_expiry -v"),
        ("pytest", ONE, "pytest -k expiry"),
        ("pytest", ONE, "pytest --lf -p no:cacheprovider"),
        ("pytest", f"tests/test_auth.py:3: KeyError\n{red()}", "pytest tests/test_auth.py"),
        ("pytest", TWO, "pytest tests/test_auth.py tests/test_reports.py"),
        ("pytest", MANY, "pytest tests/test_auth.py"),
        ("make test", ONE, "pytest tests/test_auth.py"),
        ("go test ./...", GO, "go test ./auth -run TestExpiry"),
        ("npm test", JEST, "npx jest src/auth.test.js"),
        ("cargo test", CARGO, "cargo test expiry"),
        ("cargo test --workspace", CARGO, "cargo test --workspace --all-features"),
        ("pytest", red(), "pytest tests/test_auth.py"),
        ("pytest", red("test_expiry"), "pytest tests/test_auth.py"),
        ("pytest", f"ERROR    root:auth.py:3 no token\n{ONE}", "pytest tests/test_auth.py"),
        ("python -m unittest", UNITTEST, "python -m unittest tests.test_auth"),
        ("rspec", RSPEC, "rspec spec/auth_spec.rb"),
        ("npm test", JEST, "npm test -- -t 'rejects old tokens'"),
        ("mvn test", f"{ERROR}\n[INFO] BUILD FAILURE", "mvn test -Dtest=AuthTest"),
        ("pytest", failure("AssertionError: expected 401, got 200"), "pytest"),
        ("go test ./...", "a_test.go:12: got 1, want 2\nFAIL", "go test ./auth"),
    ],
)
def test_a_pass_that_takes_in_the_failed_test_is_its_cure(agent, project, first, output, second):
    agent.shell(first, output, code=1)
    agent.edit("src/auth.py")
    agent.shell(second.format(root=f"'{project}'"), PASSED)
    outcome, _, errors = learned(agent)
    assert (outcome, len(errors)) == ("success", 1)


@pytest.mark.parametrize(
    ("first", "output", "second"),
    [
        ("pytest tests/test_auth.py", red(), "pytest tests/test_other.py"),
        ("pytest tests/test_auth.py", ONE, "pytest tests/test_auth.py::test_other"),
        ("pytest unit/test_auth.py", red(), "pytest e2e/test_auth.py"),
        ("pytest", ONE, "go test ./..."),
        ("pytest", ONE, "pytest --deselect tests/test_auth.py::test_expiry"),
        ("pytest", red(), "pytest --deselect tests/test_auth.py::test_expiry"),
        ("pytest", ONE, "pytest --ignore=tests/test_auth.py"),
        ("pytest", ONE, "pytest -k 'not test_expiry'"),
        ("pytest", TWO, "pytest tests/test_auth.py"),
        ("pytest", MANY, "pytest tests/test_auth.py::test_a"),
        ("python manage.py test auth", red(), "python manage.py test billing"),
        ("cargo test -p auth", CARGO, "cargo test -p billing"),
        ("cd api && pytest", red(), "cd web && pytest"),
        ("go test ./...", GO, "go test ./billing/..."),
        ("npm test", JEST, "npm test -- src/cart.test.js"),
    ],
)
def test_a_pass_elsewhere_cures_nothing(agent, first, output, second):
    agent.shell(first, output, code=1)
    agent.edit("src/auth.py")
    agent.shell(second, PASSED)
    assert learned(agent) == ("unknown", ("src/auth.py",), [])


def test_failed_tests_may_be_run_again_one_by_one(agent):
    agent.shell("pytest", TWO, code=1)
    play(agent, "src/auth.py", "pytest tests/test_auth.py", "pytest tests/test_reports.py")
    assert learned(agent)[0] == "success"


@pytest.mark.parametrize(("then", "errors"), [("ruff check .", 0), ("pytest -q", 0), ("mypy .", 1)])
def test_only_the_same_linter_shows_its_finding_to_be_gone(agent, then, errors):
    agent.shell("mypy src", "src/auth.py:1: error: Name 'exp' is not defined", code=1)
    play(agent, "src/auth.py", then)
    assert len(learned(agent)[2]) == errors


@pytest.mark.parametrize(
    "undo",
    [
        "git checkout -- src/auth.py",
        "git checkout src/auth.py",
        "git checkout HEAD -- src",
        "git restore src/auth.py",
        "git reset --hard",
        "git stash",
        "git stash && pytest",
    ],
)
def test_to_undo_the_work_is_no_success_and_no_fix(agent, undo):
    play(agent, "src/auth.py", "red", undo, "green")
    assert learned(agent) == ("unknown", (), [])


@pytest.mark.parametrize(
    "steps",
    [
        ("src/auth.py", "git stash", "red", "git stash pop", "green"),
        ("src/auth.py", "src/reports.py", "red", "git restore src/reports.py", "green"),
        ("src/reports.py", "git checkout .", "src/auth.py", "green"),
        ("git checkout v1.2 -- src/auth.py", "green"),
        ("red", "src/auth.py", "git pull", "green"),
    ],
)
def test_the_work_that_still_stands_is_what_mattered(agent, steps):
    play(agent, *steps)
    assert learned(agent) == ("success", ("src/auth.py",), [])


@pytest.mark.parametrize(
    ("command", "output", "outcome"),
    [
        ("go test ./... | grep ok", GO_PASSED, "unknown"),
        ("go test ./... | grep -v FAIL", GO_PASSED, "unknown"),
        ("npx mocha | grep passing", "5 passing (1s)", "unknown"),
        ("cargo test | head -5", "test result: ok. 3 passed; 0 failed", "unknown"),
        ("ruff check --exit-zero .", "Found 3 errors.", "failure"),
        ("flake8 --exit-zero", "", "unknown"),
        ("cd /somewhere/else && pytest", PASSED, "unknown"),
        ("pytest && git merge main", PASSED, "unknown"),
        ("go test ./... | grep -E 'ok|FAIL'", GO_PASSED, "success"),
        ("go test ./... | grep -v 'no test files'", GO_PASSED, "success"),
        ("pytest -q | grep passed", PASSED, "success"),
        ("pytest -q | head -5", f"...\n{PASSED}", "success"),
        ("cd src && pytest", PASSED, "success"),
        ("docker exec app sh -c 'cd /srv && pytest'", PASSED, "success"),
        ("git pull && pytest", PASSED, "success"),
    ],
)
def test_a_pass_must_be_whole_and_of_this_project(agent, command, output, outcome):
    agent.edit("src/auth.py")
    agent.shell(command, output)
    assert learned(agent)[0] == outcome


@pytest.mark.parametrize(
    ("command", "outcome"),
    [
        ("git merge other", "unknown"),
        ("git pull --rebase", "unknown"),
        ("sd a b src/auth.py", "unknown"),
        ("ast-grep -p a -r b -U src", "unknown"),
        ("ast-grep -p a -r b src", "success"),
        ("git log | sd a b", "success"),
        ("git checkout -b fix.it", "success"),
    ],
)
def test_a_change_after_the_pass_outdates_it(agent, command, outcome):
    play(agent, "src/auth.py", "green", command)
    assert learned(agent)[0] == outcome


@pytest.mark.parametrize(
    ("tool", "arguments", "outcome"),
    [
        ("filesystem__edit_file", {"path": "src/auth.py"}, "unknown"),
        ("serena__replace_symbol_body", {"relative_path": "src/auth.py"}, "unknown"),
        ("filesystem__read_file", {"path": "src/auth.py"}, "success"),
        ("github__create_or_update_file", {"path": "src/auth.py", "repo": "shop"}, "success"),
        ("notes__write_note", {"path": "ideas"}, "success"),
    ],
)
def test_an_mcp_tool_can_edit_too(agent, tool, arguments, outcome):
    play(agent, "src/auth.py", "green")
    agent.send("PostToolUse", tool_response=[], **agent.call(f"mcp__{tool}", **arguments))
    assert learned(agent)[0] == outcome


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("pytest --timeout 5", "pytest: error: unrecognized arguments: --timeout"),
        ("pytest tests/test_typo.py", "ERROR: file or directory not found: tests/test_typo.py"),
        ("pytest", failure("ConnectionRefusedError: [Errno 111] Connection refused")),
        ("pytest", "1 failed, 3 passed, 2 skipped in 0.12s"),
    ],
)
def test_no_lesson_is_drawn_from_an_error_that_is_not_the_codes_or_says_nothing(
    agent, command, output
):
    agent.shell(command, output, code=1)
    play(agent, "src/auth.py", "green")
    assert learned(agent) == ("success", ("src/auth.py",), [])


@pytest.mark.parametrize(
    ("command", "output", "kept"),
    [
        ("./deploy.sh --password hunter-22", "invalid option hunter-22", "invalid option <input>"),
        ("PGPASSWORD=swordfish ./x", "error: bad login swordfish", "error: bad login <input>"),
        ("mysql -u me -pswordfish", "error: bad login swordfish", "error: bad login <input>"),
        ("./login Zk3Canary9", "error: no user Zk3Canary9", "error: no user <input>"),
        ("cat notes.txt; false", "Error: the launch is at dawn", ""),
        ("grep -r launch . | sort; ./x", "Error: the launch is at dawn", ""),
        ("git show HEAD:notes.txt && ./x", "Error: the launch is at dawn", ""),
        ("cat rows.csv | python load.py", ERROR, ERROR),
        ("./x > out.log; cat out.log; false", ERROR, ERROR),
        ("ls && ./x", ERROR, ERROR),
        ("./x --host database", "error: unknown host database", "error: unknown host database"),
    ],
)
def test_an_error_keeps_no_secret_of_its_command_and_no_line_of_a_file(
    agent, command, output, kept
):
    agent.shell(command, output, code=1)
    assert stored(agent.folder, "SELECT error FROM calls") == [(kept,)]


def test_a_check_on_many_files_is_stored_small_and_without_their_names(agent):
    files = " ".join(f"tests/area{number}/test_planted{number}.py" for number in range(90))
    agent.shell(f"pytest {files}", TWO, code=1)
    agent.shell("pytest tests/test_planted.py", ONE, code=1)
    for row in stored(agent.folder, "SELECT * FROM calls"):
        assert len(repr(row)) < 1000
        assert "planted" not in repr(row)
    play(agent, "src/auth.py", "green")
    assert learned(agent)[0] == "success"


@pytest.mark.parametrize(
    ("command", "output", "given"),
    [
        ("python x.py 2>&1 | tail", "bash: python: command not found", True),
        ("python3 x.py 2>&1 | tail", "ModuleNotFoundError: No module named 'shop'", True),
        ("docker logs app | tail", "bash: python: command not found", False),
        ("cat build.log | tail", "bash: python: command not found", False),
    ],
)
def test_a_saved_rule_is_given_though_a_pipe_hides_the_failure(agent, command, output, given):
    keys = '  - "command not found: python"\n  - "ModuleNotFoundError: No module named \'shop\'"'
    front = f"---\nversion: 1\nverdict: unknown\nkind: command\ntarget: A.md\nkeys:\n{keys}\n---\n"
    (folder := agent.folder / ".hardwon" / "lessons").mkdir(parents=True)
    (folder / "python.md").write_text(f"{front}# Python\n\n## Rule\n\nUse uv.\n", encoding="utf-8")
    assert ("Use uv." in agent.shell(command, output)) == given


def test_a_look_after_each_sleep_is_no_loop(agent):
    for _ in range(5):
        agent.shell("gh pr checks", "build pending", code=8)
        agent.shell("sleep 30")
    assert agent.heard == []


def test_a_call_that_the_user_asks_for_again_is_no_repeat(agent):
    for _ in range(3):
        agent.shell("git status", "clean")
        agent.stop()
        agent.prompt("check again")
    assert agent.heard == []


def test_a_sleep_does_not_excuse_a_test_that_keeps_failing(agent):
    play(agent, *["sleep 1", "red"] * 3)
    assert "Failure loop" in agent.heard[0]


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        ("bash: python: command not found", "README, scripts or CI"),
        ("ConnectionRefusedError: [Errno 111] Connection refused", "needs to have running"),
    ],
)
def test_a_loop_on_the_setup_is_not_answered_with_a_smaller_test(agent, error, advice):
    alert = "".join(agent.shell("python x.py", error, code=127) for _ in range(3))
    assert advice in alert
    assert "smallest test" not in alert


@pytest.mark.parametrize("name", [".env", "certs/site.key", "node_modules/a/b.js", "gen/api.py"])
def test_an_ignored_or_secret_file_is_never_named(agent, project, name):
    (project / ".gitignore").write_text("gen/\n", encoding="utf-8")
    approved(project, name, ".env.example")
    play(agent, "red", name, ".env.example", "green")
    assert learned(agent) == ("success", (".env.example",), [])
    assert name not in Conversation(project).prompt(LOGIN).split()


@pytest.mark.parametrize(
    ("second", "outcome"),
    [("URL=x pytest -q", "success"), ("uv run pytest", "success"), ("pytest unit", "unknown")],
)
def test_with_no_edit_between_only_a_whole_rerun_undoes_a_failure(agent, second, outcome):
    play(agent, "src/auth.py", "red", second)
    assert learned(agent)[0] == outcome


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("python app.py 2>&1 | tail -5", f'  File "app.py", line 2, in <module>\n{ERROR}'),
        ("python app.py || true", ERROR),
        ("pytest -q | grep ^E", f"E   {ERROR}"),
    ],
)
def test_rounds_of_edit_and_a_failure_that_a_pipe_hides_are_a_loop(agent, command, output):
    for _ in range(3):
        agent.edit("src/auth.py")
        agent.shell(command, output)
    [alert] = agent.heard
    assert "Failure loop" in alert
    assert ERROR in alert


@pytest.mark.parametrize(
    ("error", "given"),
    [
        ("ValueError: token expired", True),
        ("sqlite3.OperationalError: no such column: users.expires_at", True),
        ("IndexError: list index out of range", False),
        ("ValueError: too many values to unpack (expected 2)", False),
        ("AssertionError: expected 401, got 200", False),
    ],
)
def test_an_unlike_task_gets_the_fix_for_a_message_of_the_projects_own(agent, error, given):
    agent.fix(LOGIN, "src/auth.py", error)
    other = Conversation(agent.folder)
    other.prompt("Print the shipping labels in capital letters")
    assert ("Known fix" in "".join(other.fail(error) for _ in range(3))) == given


@pytest.mark.parametrize("query", ["auth", "src/auth.py", f"E   {ERROR}"])
def test_an_experience_is_found_by_its_file_or_its_error(agent, query):
    agent.fix(LOGIN, "src/auth.py")
    Conversation(agent.folder).fix("Round the totals of the reports", "src/reports.py", "Oops: x")
    assert [one["task"] for one in search_experience(str(agent.folder), query)] == [LOGIN]

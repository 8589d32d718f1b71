import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon_reflect.guards.shapes import SHAPES
from hardwon_reflect.guards.triggers import Trigger, read_triggers
from hardwon_reflect.lessons import Lesson, parse, render, revise

TREE = {"api", "api/app", "web", "docs"}
CASES = {
    Trigger("python"): (
        ["python x.py", "cd api && python x.py | tail", "A=1 python", "bash -c 'python x.py'"],
        ["uv run python", "echo python", "docker exec app python", "python3 x.py",
         ".venv/bin/python x", "source .venv/bin/activate && python x", "python x || python3 x",
         "cat <<E\npython x.py\nE", "git commit -m 'a; python x'", "# python x.py"],
    ),
    Trigger("npm install"): (
        ["sudo npm install", "npm --prefix web install x", "time npm install || true"],
        ["pnpm install", "npm run install", "npm test", "npm install --help"],
    ),
    Trigger("gh pr view --json reviewThreads"): (
        ["gh pr view 3 --json=title,reviewThreads"],
        ["gh pr view --json title", "gh issue view --json reviewThreads"],
    ),
    Trigger("grep -P"): (["ls | grep -oP x"], ["grep -E P", "grep x 'a -P'"]),
    Trigger("pytest", without=("PYTHONPATH",), any_runner=True): (
        ["uv run pytest", "python -m pytest", ".venv/bin/pytest"],
        ["PYTHONPATH=. pytest", "export PYTHONPATH=.; pytest", "pip install pytest",
         "docker exec app pytest"],
    ),
    Trigger("pnpm test", outside="web"): (
        ["pnpm test"], ["cd ../web && pnpm test", "cd $X; pnpm test"],
    ),
    Trigger(shape="bare-equals"): (
        ["ls; echo ===", "echo ==A==", "[ a == b ]"],
        ["echo '==='", "[[ a == b && c == d ]]", "bash -c 'echo ==='", "pip install a==1"],
    ),
    Trigger(shape="unquoted-glob"): (
        ["grep -r x --include=*.py .", "gh api a/b?per_page=3", "cat app/[id]/page.tsx"],
        ["grep --include='*.py' x", "ls *.py", r"cat app/\[id\]/a", 'curl "a/b?c=d"'],
    ),
    Trigger(shape="unquoted-parentheses"): (["cat app/(shop)/a.tsx"], ["cat 'app/(shop)/a'"]),
    Trigger(shape="path-from-root"): (
        ["cd api && ls", "git add api/app/x.py", "cat docs/a.md", "cd web; ls"],
        ["cd app", "cd ../web", "mkdir api && cd api", "cd api 2>/dev/null", "cd /x && cd api",
         "grep api/app", "git add x.py"],
    ),
    Trigger(shape="fish-syntax"): (["set -l x 1", "a; and b"], ["set -e", "echo a and b"]),
    Trigger(shape="status-variable"): (["status=$(x)"], ["gh api -f status=1"]),
    Trigger(shape="backticks"): (['git commit -m "Use `x`"'], ["git commit -m 'Use `x`'"]),
    Trigger("pytest", shape="some-tests"): (["pytest tests/a.py"], ["pytest -q"]),
}  # fmt: skip


@pytest.mark.parametrize("trigger", CASES, ids=lambda trigger: trigger.description)
def test_a_trigger_tells_the_mistake_from_what_resembles_it(trigger):
    stopped, others = CASES[trigger]
    found = [c for c in stopped + others if trigger.matches(c, "api", TREE.__contains__)]
    assert found == stopped


@given(st.text(" \n;&|'\"`$(){}=*/\\cdpython-", max_size=30))
def test_no_command_makes_a_trigger_raise(command):
    for trigger in [*CASES, *(Trigger(shape=name) for name in SHAPES)]:
        assert trigger.matches(command, "api", TREE.__contains__) in (True, False)


@pytest.mark.parametrize(
    "guard",
    ["npm", [{}], [{"regex": ".*"}], [{"shape": "new"}], [{"command": ["a"]}],
     [{"command": "a", "without": "b"}], [{"command": "a\x1b"}], [{"command": "a"}] * 21],
)  # fmt: skip
def test_what_is_not_wholly_understood_is_no_trigger(guard):
    with pytest.raises(ValueError, match=r"trigger|should"):
        read_triggers(guard)


def test_a_guard_is_read_back_from_its_lesson_and_can_be_replaced():
    lesson = Lesson(id="a", title="T", rule="R", target="A.md", guard=tuple(CASES))
    content = render(lesson).replace(b"\n---", b"\n# ask Ana\nowner: Ana\n---")
    assert parse("a", content).guard == tuple(CASES)
    revised = revise(content, {"guard": (Trigger("yarn"),)})
    assert (parse("a", revised).guard, b"# ask Ana" in revised) == ((Trigger("yarn"),), True)


def test_a_field_of_the_users_own_that_is_called_guard_does_not_break_the_lesson():
    lesson = parse("a", b"---\ntarget: A.md\nguard: Ana\n---\n## Rule\nBe brief.")
    assert (lesson.rule, lesson.guard, bool(lesson.guard_fault)) == ("Be brief.", (), True)

import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from hardwon_reflect.hints import Hint, read_hints
from hardwon_reflect.lessons import (
    BrokenLesson,
    Lesson,
    fault_in,
    parse,
    read_lessons,
    render,
    revise,
)
from hardwon_reflect.records import Example, Mistake, Tally

# Version 0.1.0 wrote this file.
SAMPLE = (Path(__file__).parent / "samples" / "use-python3.md").read_text(encoding="utf-8")
RULE = "Use `python3`, not `python`."
ERROR = "command not found: python"
HINT = Hint("a", RULE, "unknown", (ERROR,), "")
KEYS = f'keys:\n  - "{ERROR}"'


def read(folder, content):
    (folder / "a.md").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_lessons(folder)


def reformatted(**style):
    _, front, body = SAMPLE.split("---\n")
    return f"---\n{yaml.safe_dump(yaml.safe_load(front), **style)}---\n{body}"


def test_a_lesson_of_version_1_opens():
    lesson = parse("a", SAMPLE.encode())
    assert (lesson.title, lesson.rule, lesson.target) == (
        "Use `python3`, not `python`",
        RULE,
        "AGENTS.md",
    )
    assert lesson.saved == datetime.fromisoformat("2026-12-29T07:32:16.198Z")
    assert lesson.mistake == Mistake(kind="command", keys=(ERROR,), programs=("python", "python3"))
    assert lesson.before == Tally(hits=4, chances=5)


AS_PEOPLE_SAVE_IT = {
    "crlf": SAMPLE.replace("\n", "\r\n"),
    "cr": SAMPLE.replace("\n", "\r"),
    "bom": "\ufeff" + SAMPLE,
    "utf-16": SAMPLE.encode("utf-16"),
    "trailing spaces": SAMPLE.replace("\n", "  \n"),
    "blank first line": "\n" + SAMPLE,
    "no last line end": SAMPLE.rstrip(),
    "comments": SAMPLE.replace("unknown", "unknown  # ask Ana\n# later").replace('n"', 'n" # x'),
    "wrapped rule": SAMPLE.replace(f"\n{RULE}", "\n" + RULE.replace(", ", ",\n")),
    "heading in capitals": SAMPLE.replace("## Rule", "## RULE:"),
    "own field and section": SAMPLE.replace("kind:", "owner: Ana\nkind:") + "\n## Notes\n\nMine.\n",
    "no-break spaces": SAMPLE.replace("# ", "#\u00a0"),
    "single quotes": SAMPLE.replace('"', "'"),
    "flow list": SAMPLE.replace(KEYS, f"keys: ['{ERROR}']"),
    "block text": SAMPLE.replace(KEYS, f"keys:\n  - >-\n    {ERROR}"),
    "folded by a formatter": reformatted(width=12),
    "own fields of many forms": SAMPLE.replace(
        "kind:", "a: |\n  see: [this\nb:\n  c: d\ne: [it's, {f: ']'}] # g\nh:\n- i: j\nkind:"
    ),
    "comment above the rule": SAMPLE.replace(RULE, f"<!-- ask Ana -->\n{RULE}"),
    "no verdict": SAMPLE.replace("verdict: unknown", "verdict:"),
}


@pytest.mark.parametrize("content", AS_PEOPLE_SAVE_IT.values(), ids=AS_PEOPLE_SAVE_IT)
def test_a_file_as_people_save_it_reads_the_same_and_can_be_revised(tmp_path, content):
    clean = parse("a", SAMPLE.encode())
    assert read(tmp_path, content) == ([clean], [])
    assert read_hints(str(tmp_path)) == read_hints(str(tmp_path), HINT.signatures[0]) == [HINT]
    revised = revise(
        (tmp_path / "a.md").read_bytes(), {"verdict": "helped", "project": "~/a"}, "New."
    )
    changed = {"verdict": "helped", "project": "~/a", "rule": "New."}
    assert parse("a", revised) == clean.model_copy(update=changed)


@pytest.mark.parametrize("gap", ["", "\n"])
@pytest.mark.parametrize(
    "note", ["### Why\n\nAna said so.", "---\nSeen.", "```sh\n# x\n```", "<!-- a\nb -->", "\nMine."]
)
def test_a_note_under_the_rule_is_no_part_of_it_and_stays(tmp_path, gap, note):
    text = f"{SAMPLE}{gap}{note}\n"
    assert read(tmp_path, text) == ([parse("a", SAMPLE.encode())], [])
    assert read_hints(str(tmp_path)) == [HINT]
    revised = revise(text.encode(), {}, "New.")
    assert (parse("a", revised).rule, revised.endswith(f"{note}\n".encode())) == ("New.", True)


@pytest.mark.parametrize("rest", ["", "\n", "\n\n### Why\n", "\n## Notes\n"])
@pytest.mark.parametrize("rule", ["New.", "---", "* * *", "### New"])
def test_a_lesson_without_a_rule_takes_one(rest, rule):
    content = f"---\ntarget: A.md\n---\n## Rule{rest}".encode()
    assert parse("a", content).rule == ""
    assert parse("a", revise(content, {}, rule)).rule == rule


@pytest.mark.parametrize("kind", ["code_map", "long_task"])
def test_a_prompt_is_not_quoted(kind):
    lesson = Lesson(id="a", title="T", rule="R", target="A.md", mistake=Mistake(kind=kind))
    assert b"Norway" not in render(lesson, [Example(session="s", failed="Fix tax in Norway")])


def test_a_revision_keeps_every_other_byte():
    text = AS_PEOPLE_SAVE_IT["comments"].replace("\n", "\r\n")
    assert (
        revise(text.encode(), {"verdict": "helped"}) == text.replace("unknown", "helped").encode()
    )


def test_a_lesson_written_by_hand_needs_only_a_target_and_a_rule():
    lesson = parse("mine", b"---\ntarget: CLAUDE.md\nverdict: Not helped\n---\n## Rule\nBe brief.")
    assert (lesson.title, lesson.rule, lesson.verdict) == ("mine", "Be brief.", "not-helped")


BROKEN = {
    "it is empty": "",
    "no front matter": "# Notes\n",
    "merge conflict": SAMPLE.replace(RULE, f"<<<<<<< HEAD\n{RULE}\n=======\nx\n>>>>>>> b"),
    "a field twice": SAMPLE.replace("kind:", "verdict: helped\nkind:"),
    "verdict: Input should be": SAMPLE.replace("unknown", "maybe"),
    "newer hardwon": SAMPLE.replace("version: 1", "version: 3"),
    "version: should be": SAMPLE.replace("version: 1", "version: one"),
    'no section "## Rule"': SAMPLE.replace("## Rule", "## Law"),
    'two sections "## Rule"': SAMPLE + "## Rule\n",
    "not saved as UTF-8": SAMPLE.replace("Use", "Exécute").encode("cp1252"),
    "larger than 64 KB": SAMPLE + " " * 70_000,
    "not valid YAML near line 4": SAMPLE.replace("verdict: unknown", "verdict: a: b"),
    "target: Field required": SAMPLE.replace("target:", "aim:"),
    "nested too deeply": SAMPLE.replace("kind:", f"a: {'[' * 50}{']' * 50}\nkind:"),
    "alias": SAMPLE.replace("kind:", "a: &a [x]\nb: *a\nkind:"),
    "one paragraph": SAMPLE.replace(RULE, "Run:\n\n```sh\nmake\n```"),
    "code in `backticks`": SAMPLE.replace(RULE, "```sh\nmake\n```"),
    "its rule holds a block marker": SAMPLE + "x <!-- hardwon:end reflect-lessons -->",
    "its rule holds a control character": SAMPLE + "\x1b[2J",
}
BROKEN_FOR_THE_FULL_READER = {
    "hits must lie between": SAMPLE.replace("hits: 4", "hits: 6"),
    "saved: Input should be": SAMPLE.replace("saved: 2026", "saved: soon"),
    "its rule may hold a secret": SAMPLE + "ghp_" + "aB3dE5fG7h" * 3 + "J9kL1m",
}


@pytest.mark.parametrize("cause", [*BROKEN, *BROKEN_FOR_THE_FULL_READER])
def test_a_broken_file_is_named_with_its_cause_and_passed_over(tmp_path, cause):
    (tmp_path / "sound.md").write_text(SAMPLE, encoding="utf-8")
    (tmp_path / "README.md").write_text("About these files.", encoding="utf-8")
    (sound,), (broken,) = read(tmp_path, (BROKEN | BROKEN_FOR_THE_FULL_READER)[cause])
    assert (sound.id, broken.path.name) == ("sound", "a.md")
    assert cause in broken.reason
    if cause in BROKEN:
        assert [hint.id for hint in read_hints(str(tmp_path))] == ["sound"]


@pytest.mark.parametrize(
    "field",
    ["a: [b", "a: {b: c]", "a: [b] c", "a: 'b", 'a: "b" c', "a: b: c", "a:b", "a: `b`", "\ta: b",
     "a: b\n- c", "a: b\n  c: d", 'a:\n  - "b'],
)  # fmt: skip
def test_a_slip_of_yaml_stops_both_readers(tmp_path, field):
    _, (broken,) = read(tmp_path, SAMPLE.replace("kind:", f"{field}\nkind:"))
    assert "not valid YAML" in broken.reason
    assert read_hints(str(tmp_path)) == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
def test_links_and_folders_are_not_read(tmp_path, home):
    (home / "outside.md").write_text(SAMPLE, encoding="utf-8")
    (tmp_path / "a.md").symlink_to(home / "outside.md")
    (tmp_path / "b.md").mkdir()
    lessons, broken = read_lessons(tmp_path)
    assert (lessons, len(broken), read_hints(str(tmp_path))) == ([], 2, [])


TEXT = st.lists(
    st.text(max_size=3)
    | st.sampled_from(["\n## Rule\n", "\n---\n", "```", ": ", " #", "'", '"', "\\"])
).map("".join)


@given(text=TEXT, rule=TEXT, keys=st.lists(TEXT, min_size=1, max_size=3))
def test_any_text_stays_text_for_both_readers(tmp_path_factory, text, rule, keys):
    rule = " ".join(rule.split())
    rule = RULE if fault_in(rule) or not rule else rule
    mistake = Mistake(kind="command", keys=keys, programs=("yes", "null", "1e5"))
    lesson = Lesson(
        id="a", title="T", happened=text, change=text, rule=rule, target="A.md", mistake=mistake
    )
    folder = tmp_path_factory.mktemp("lessons")
    (found,), _ = read(folder, render(lesson, [Example(session="s", failed=text, error=text)]))
    assert (found.rule, found.mistake) == (rule, mistake)
    hints = [Hint("a", rule, "unknown", tuple(keys), "")]
    assert [read_hints(str(folder), key) for key in ("", *keys)] == [hints] * (1 + len(keys))
    assert read_hints(str(folder), "".join(keys) + " and more") == []


@given(
    st.integers(0, len(SAMPLE)), st.integers(0, 20), st.text(":-[]{}&*!|>'\"#\n\t\\ a0", max_size=6)
)
def test_any_edit_gives_a_lesson_or_a_cause(tmp_path_factory, at, length, typed):
    folder = tmp_path_factory.mktemp("lessons")
    lessons, broken = read(folder, SAMPLE[:at] + typed + SAMPLE[at + length :])
    assert len(lessons) + len(broken) == 1
    for lesson, hint in zip(lessons, read_hints(str(folder)), strict=False):
        assert hint.rule == lesson.rule


def test_a_name_that_could_break_out_of_its_tag_is_refused():
    with pytest.raises(BrokenLesson, match="its name"):
        parse("a --> b", SAMPLE.encode())


def test_hints_load_nothing_heavy():
    code = "import sys, hardwon_reflect.hints; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"yaml", "pydantic", "dataclasses", "hardwon_redact"}.intersection(loaded)


def hints_in_a_new_process(folder, cache):
    code = (
        "import sys; from hardwon_reflect.hints import read_hints;"
        "print([hint.verdict for hint in read_hints(*sys.argv[1:])], 'yaml' in sys.modules)"
    )
    command = [sys.executable, "-c", code, folder, ERROR, cache]
    return subprocess.check_output(command, text=True).strip()


def test_yaml_is_loaded_only_when_the_index_is_out_of_date(tmp_path):
    cache = tmp_path / "cache"
    read(tmp_path, SAMPLE)
    assert hints_in_a_new_process(tmp_path, cache) == "['unknown'] True"
    assert hints_in_a_new_process(tmp_path, cache) == "['unknown'] False"
    read(tmp_path, SAMPLE.replace("unknown", "helped "))  # of the same size
    assert hints_in_a_new_process(tmp_path, cache) == "['helped'] True"


@pytest.mark.parametrize("damage", ["", '{"a.md": [1', "[1]", '{"a.md": 7}', "7"])
def test_a_damaged_index_is_rebuilt(tmp_path, damage):
    read(tmp_path, SAMPLE)
    read_hints(str(tmp_path), cache=str(tmp_path / "cache"))
    (index,) = (tmp_path / "cache").iterdir()
    sound = index.read_bytes()
    index.write_text(damage, encoding="utf-8")
    assert read_hints(str(tmp_path), cache=str(tmp_path / "cache")) == [HINT]
    assert index.read_bytes() == sound

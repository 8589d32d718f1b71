import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon_reflect._lessonfile.managed_block import (
    BEGIN,
    END,
    DamagedBlock,
    has_marker,
    read_rules,
    with_rules,
)

PNPM = "- Use pnpm. <!-- lesson pnpm -->"
BLOCK = f"{BEGIN}\n## Lessons from earlier sessions\n\n{PNPM}\n{END}\n"


def edit(text, **rules):
    return with_rules(text.encode(), rules).decode()


def test_the_block_goes_after_what_is_there():
    assert edit("# App\n", pnpm="Use pnpm.") == f"# App\n\n{BLOCK}"
    assert with_rules(None, {"pnpm": "Use pnpm."}) == BLOCK.encode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_the_block_takes_the_files_encoding_and_line_ends(encoding, end):
    def saved(text):
        return ("\ufeff" + text.replace("\n", end)).encode(encoding)

    assert with_rules(saved("# Ü\n"), {"pnpm": "Use pnpm."}) == saved(f"# Ü\n\n{BLOCK}")


def test_only_the_named_line_changes():
    text = f"a \r\n{BEGIN}\nmine\n* Old. <!-- lesson x -->\n{PNPM}\n\n{END}\n\n\nz"
    assert edit(text, pnpm="New.") == text.replace("Use pnpm.", "New.")
    assert edit(text, pnpm=None) == text.replace(f"{PNPM}\n", "")
    assert edit(text, y="Y.") == text.replace(PNPM, f"{PNPM}\n- Y. <!-- lesson y -->")
    assert edit(text, x="Old.") == text


def test_the_block_leaves_with_its_last_rule_unless_someone_wrote_in_it():
    assert edit(f"a\n\n{BLOCK}\nz\n", pnpm=None) == "a\n\n\nz\n"
    assert edit(f"a\n{BLOCK}", pnpm=None) == "a\n"
    assert edit(f"\ufeff{BLOCK}z", pnpm=None) == "\ufeffz"
    assert edit(f"{BEGIN}\nmine\n{PNPM}\n{END}\n", pnpm=None) == f"{BEGIN}\nmine\n{END}\n"


@pytest.mark.parametrize("indent", ["", "  "])
@pytest.mark.parametrize("width", [8, 12, 18, 24])
def test_a_wrapped_rule_is_still_one_rule(width, indent):
    wrapped = textwrap.fill(PNPM, width, subsequent_indent=indent)
    mine = "- A note\n  of mine\n"
    plain = BLOCK.replace(PNPM, f"{mine}{PNPM}\nand another")
    text = plain.replace(PNPM, wrapped)
    assert read_rules(text.encode()) == {"pnpm": "Use pnpm."}
    assert edit(text, pnpm="Use pnpm.") == text
    assert edit(text, x="X.") == text.replace(wrapped, f"{wrapped}\n- X. <!-- lesson x -->")
    for rule in ("New.", None):
        assert edit(text, pnpm=rule) == edit(plain, pnpm=rule)


def test_a_line_doubled_by_a_merge_is_mended():
    assert edit(BLOCK.replace(PNPM, f"{PNPM}\n{PNPM}"), pnpm="Use pnpm.") == BLOCK


@pytest.mark.parametrize(
    "text",
    [
        f"```html\n{BEGIN}\n```\n",
        f"~~~~\n~~~\n{BLOCK}~~~~\n",
        f"The block starts at `{BEGIN}`.\n",
        "<!-- hardwon:begin other -->\n<!-- hardwon:end other -->\n",
        "```\nnever closed\n",
    ],
)
def test_a_marker_that_is_only_mentioned_is_no_block(text):
    assert read_rules(text.encode()) == {}
    assert edit(edit(text, pnpm="Old."), pnpm="Use pnpm.") == f"{text}\n{BLOCK}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"a\n{BEGIN}\n{PNPM}\n", "no <!-- hardwon:end .* after line 2"),
        (f"{PNPM}\n{END}\n", "no <!-- hardwon:begin .* before line 2"),
        (f"{END}\n{BEGIN}\n", "before line 1"),
        (BLOCK * 2, "second begin marker on line 6"),
        (f"{BLOCK}{END}\n", "second end marker"),
        (BLOCK.replace("reflect-lessons -->", "reflect-lessons", 1), "line 1 is malformed"),
        (BLOCK.replace(PNPM, f"<<<<<<< HEAD\n{PNPM}\n=======\n>>>>>>> b"), "merge conflict"),
        ("a\0b\0", "not text"),
    ],
)
def test_a_damaged_block_is_refused_with_its_cause(text, cause):
    with pytest.raises(DamagedBlock, match=cause):
        edit(text, x="X.")


@pytest.mark.parametrize("text", [BEGIN, END, "<!--HARDWON:END", "x <!-- lesson other -->"])
def test_markers_and_tags_are_recognised_in_text(text):
    assert has_marker(text)
    assert not has_marker("Run `hardwon reflect`; keep <!-- comments --> short.")


PIECES = [b"\n", b"\r\n", b"\r", b"a", b" ", b"```", b"\xef\xbb\xbf", b"\xff", b"\xe2\x80\xa8"]
FILES = st.none() | st.lists(st.sampled_from(PIECES), max_size=12).map(b"".join)
RULES = st.text("ab -*`<>é文\t", min_size=1).map(str.strip).filter(bool)


@given(FILES, st.lists(st.tuples(st.sampled_from("xyz"), st.none() | RULES)))
def test_any_run_of_edits_keeps_the_file_and_ends_in_its_bytes(original, edits):
    content, expected = original, {}
    for tag, rule in edits:
        content = with_rules(content, {tag: rule})
        expected[tag] = rule
        assert read_rules(content) == {tag: rule for tag, rule in expected.items() if rule}
        assert (content or b"").startswith(original or b"")
    assert with_rules(content, dict.fromkeys("xyz")) == original


@given(st.lists(st.sampled_from([*PIECES, BEGIN.encode(), END.encode(), PNPM.encode(), b"\0"])))
def test_any_content_takes_a_rule_or_is_refused(pieces):
    try:
        before = read_rules(b"".join(pieces))
    except DamagedBlock:
        return
    assert read_rules(with_rules(b"".join(pieces), {"x": "X."})) == {**before, "x": "X."}

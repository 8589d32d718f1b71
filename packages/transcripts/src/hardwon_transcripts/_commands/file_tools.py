"""The shell's own ways to read, search and edit files, and which files they are given."""

from itertools import pairwise

from hardwon_transcripts._commands.launchers import is_python, skip_options
from hardwon_transcripts._output.lines import holds_any
from hardwon_transcripts.events import Category
from hardwon_transcripts.shell import Step

# Each with its options that take a value.
_READERS = {
    "head": "-n -c",
    "tail": "-n -c",
    "nl": "-b -s -w -v -n",
    "cut": "-d -f -c -b",
    "sort": "-k -t -o",
    "bat": "-r --line-range -l --language --style",
    "xxd": "-l -s -c",
    "od": "-t -A -N -j",
    "hexdump": "-n -s",
    **dict.fromkeys(("get-content", "gc"), "-TotalCount -Tail -Head -First -Last -Encoding"),
    **dict.fromkeys(("cat", "tac", "less", "more", "wc", "strings", "uniq", "diff", "cmp"), ""),
}
# The same for those whose first operand is a script, unless an option gave one.
_SCRIPTED = {
    "sed": "-e -f --expression",
    "gsed": "-e -f --expression",
    "awk": "-F -v -f -i",
    "gawk": "-F -v -f -i",
    "jq": "-f --indent",
    "yq": "-o -p",
}
GREPS = frozenset(
    {"grep", "egrep", "fgrep", "zgrep", "rg", "ag", "ack", "ugrep", "ast-grep", "findstr",
     "select-string", "sls"}
)  # fmt: skip
_FINDERS = frozenset(
    {"find", "fd", "fdfind", "ls", "tree", "eza", "locate", "dir", "get-childitem", "gci"}
)
_MOVERS = frozenset(
    {"mv", "rm", "touch", "truncate", "unlink", "del", "move-item", "remove-item", "rename-item"}
)
_COPIERS = frozenset({"cp", "ln", "copy-item"})
_WRITERS = frozenset({"tee", "sponge", "set-content", "add-content", "out-file"})
_PATCHERS = frozenset({"apply_patch", "applypatch", "patch"})
# Each with the options that make it write, where it needs one.
_REWRITERS = {
    "ast-grep": ("-U", "--update-all"), "sg": ("-U", "--update-all"), "comby": ("-i", "-in-place"),
    "semgrep": ("--autofix",), "2to3": ("-w",), "fastmod": (), "jscodeshift": (), "pyupgrade": (),
}  # fmt: skip
_GIT_EDITS = frozenset({"apply", "am", "restore", "mv", "rm", "revert", "cherry-pick", "stash"})
_GIT_LEAVES_FILES = frozenset({"--check", "--stat", "--cached", "--staged", "list", "show", "drop"})
GIT_OPTIONS = "-C -c --git-dir --work-tree"

_PATCH_HEADERS = (
    "\n*** Add File: ", "\n*** Update File: ", "\n*** Delete File: ", "\n*** Move to: ",
    "\n+++ b/", "\n--- a/",
)  # fmt: skip
_MAX_PATCHED_FILES = 1000  # a larger patch is generated, and its files say nothing
_WRITING_CODE = (
    "write_text(", "write_bytes(", "writeFileSync(", "writeFile(", "File.write(", "inplace=True",
    ", 'w')", ', "w")', ",'w')", ',"w")', ", 'w',", ', "w",',
)  # fmt: skip

_TEMPORARY_FOLDERS = frozenset({"/tmp", "/var/tmp", "/private/tmp", "$TMPDIR", "${TMPDIR}"})
_CACHES = frozenset(
    {"node_modules", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".cache",
     ".venv", "venv", ".tox", ".next", ".turbo", ".git", "htmlcov", ".coverage"}
)  # fmt: skip
# Deep inside a path, one of these is as likely to hold sources.
_BUILD_FOLDERS = ("dist", "build", "target", "coverage", "tmp")
_GENERATED_ENDINGS = (
    ".log", ".out", ".err", ".tmp", ".bak", ".orig", ".pid", ".pyc", ".o", ".class", ".egg-info",
)  # fmt: skip

FileUse = tuple[Category, list[str]]


def file_use(name: str, arguments: list[str], step: Step) -> FileUse | None:
    """Whether the program reads, searches or edits, and the files. None for other programs.

    `name` is in lower case, as PowerShell's names have no fixed one.
    """
    if name in _READERS:
        return "read", _operands(arguments, _READERS[name])
    if name in _SCRIPTED:
        return _scripted(name, arguments)
    if name == "find" and ("-delete" in arguments or ("sed" in arguments and "-i" in arguments)):
        names = [word for before, word in pairwise(arguments) if before == "-name"]
        return None if names and all(map(is_throwaway, names)) else ("edit", [])
    needed = _REWRITERS.get(name)
    if needed == () or (needed and any(option in arguments for option in needed)):
        return "edit", []
    if name in GREPS or name in _FINDERS:
        return "search", []
    if name == "git":
        return _git(arguments[skip_options(arguments, 0, GIT_OPTIONS) :], step)
    if name in _PATCHERS and "--dry-run" not in arguments:
        return "edit", patch_paths("\n".join([step.stdin, *arguments]))
    return _other_edit(name, arguments, step)


def written_files(step: Step) -> list[str]:
    """Where a step's output is redirected to."""
    return [target for sign, target in step.redirects if sign in (">", ">>", ">|", "1>", "1>>")]


def is_throwaway(path: str) -> bool:
    """Whether changing the file leaves the project's sources as they were."""
    parts = path.removeprefix("./").rstrip("/").split("/")
    return (
        parts[-1].lower() in ("-", "nul", "$null")
        or path.startswith("/dev/")
        or parts[-1].endswith(_GENERATED_ENDINGS)
        or not _TEMPORARY_FOLDERS.isdisjoint((path, "/".join(parts[:-1])))
        or not _CACHES.isdisjoint(parts)
        or parts[0] in _BUILD_FOLDERS
        or parts[-1] in _BUILD_FOLDERS
    )


def patch_paths(patch: str) -> list[str]:
    text, found = f"\n{patch}\n", list[tuple[int, str]]()
    for header in _PATCH_HEADERS:  # searched for one by one, as a patch may have millions of lines
        start = 0
        while (start := text.find(header, start)) >= 0 and len(found) < _MAX_PATCHED_FILES:
            start += len(header)
            found.append((start, text[start : text.find("\n", start)].partition("\t")[0].strip()))
    return [path for _, path in sorted(found) if path]


def _operands(arguments: list[str], valued: str) -> list[str]:
    operands = []
    index = skip_options(arguments, 0, valued)
    while index < len(arguments):
        operands.append(arguments[index])
        index = skip_options(arguments, index + 1, valued)
    return [operand for operand in operands if operand]


def _scripted(name: str, arguments: list[str]) -> FileUse:
    files = _operands(arguments, _SCRIPTED[name])
    if {"-e", "-f", "--expression"}.isdisjoint(arguments) or name in ("jq", "yq"):
        del files[:1]
    return "edit" if _in_place(arguments) else "read", files


def _in_place(arguments: list[str]) -> bool:
    flags = [word[1:].lstrip("0nprEszl") for word in arguments if word.startswith("-")]
    return any(flag.startswith(("i", "-in-place", "-inplace")) for flag in flags)


def _git(arguments: list[str], step: Step) -> FileUse | None:
    subcommand, rest = "".join(arguments[:1]), arguments[1:]
    if subcommand in ("grep", "ls-files", "ls-tree"):
        return "search", []
    if subcommand == "checkout" and "--" in rest:
        return "edit", rest[rest.index("--") + 1 :]
    if subcommand == "checkout" and rest and _is_file(rest[-1]) and not rest[0].startswith("-"):
        return "edit", list(filter(_is_file, rest))
    if (subcommand, rest) == ("checkout", ["."]) or (subcommand == "reset" and "--hard" in rest):
        return "edit", []
    if subcommand not in _GIT_EDITS or not _GIT_LEAVES_FILES.isdisjoint(rest):
        return None
    if subcommand in ("restore", "mv", "rm"):
        return "edit", _operands(rest, "-s --source")
    return "edit", patch_paths(step.stdin)


def _is_file(word: str) -> bool:
    """Whether it has an extension, as a branch or a tag such as `v1.2` or `2.x` has not."""
    name, _, extension = word.rpartition(".")
    return extension.isalpha() and bool(name) and extension != "x"


def _other_edit(name: str, arguments: list[str], step: Step) -> FileUse | None:
    if name == "sd":  # without a file it is a filter, and with `--preview` it only shows
        files = _operands(arguments, "-f -n")[2:]
        writes = (files or "xargs" in step.argv) and {"-p", "--preview"}.isdisjoint(arguments)
        return ("edit", files) if writes else None
    if name in _MOVERS or name in _WRITERS:
        return "edit", _operands(arguments, "-s -Value -Encoding")
    if name in _COPIERS:
        return "edit", _operands(arguments, "")[-1:]
    if name in ("perl", "ruby") and _in_place(arguments[: skip_options(arguments, 0, "")]):
        return "edit", _operands(arguments, "")[1:]
    if name in ("node", "ruby") or is_python(name):
        code = step.stdin or "".join(arguments[1:2])
        if holds_any(code, _WRITING_CODE) and "tempfile" not in code:
            return "edit", []
    return None

"""What a stored call says: the few questions that outcomes and alerts both ask."""

from collections.abc import Sequence

from hardwon_graph.records import Call

CHARS_PER_TOKEN = 4  # hooks report no token counts; this is the usual figure for code and English

_CHECKS = ("test", "build", "lint")

# An error made only of these words could be any error.
_GENERIC = """
    a actual an assert asserterror assertion assertionerror build but code command deselected e
    equal err error errors example examples exception exit exited expect expected fail failed
    failing failure failures false fatal found got in is keyerror make message n none not npm null
    object of passed passing path received redacted returned runtimeerror s skipped status suites
    test tests the to tobe toequal total true typeerror undefined valueerror want wanted warning
    warnings was with xfailed result there were
"""
# What errors quote of a language itself, or of nearly any program.
_STOCK_NAMES = """
    any append array bool boolean bytes char data dict double filter float foreach function get id
    index int items key keys length list long map name never nil nonetype number push result self
    set str string then this tuple type unknown usize value values void
"""
# The words of the messages that languages and test runners raise themselves.
_STOCK_MESSAGES = """
    above address allowed argument arguments asserting assertequal assigned assignment at attribute
    base be been before bounds by call callable called can cannot concatenate convert could deep
    deeply defined depth dereference did differ directory division does enough equality exceeded
    false for from given has have indent indices input instance integers invalid iterable json left
    literal local many maximum memory missing must no of only operand or out pointer position
    positional properties property range read reading recursion reference referenced required right
    runtime set should stack strictly subscriptable such syntax t takes than timed timeout token too
    unexpected unhashable unpack unsupported variable were zero
    closed connection denied errno exist exists file invalid open operation permission refused
"""
_COMPARING = ("assert", "expect", "want")
# Where an error leaves a name unquoted, it follows the first kind of phrase or precedes the second.
_BEFORE_NAME = ("undefined: ", "command not found: ", "no such table: ", "AssertionError in ")
_AFTER_NAME = (" is not defined", " is not a function")
_UNUSED = ("unused", "never used", "not used", "never read")  # any file can leave the same name so

# Errors of the way that a call was made, which another call can avoid without any edit.
_MISSING = ("command not found", "No module named", "Cannot find module", "Missing script")
_MISUSE = (
    "unrecognized argument", "unrecognized option", "unknown option", "unknown flag",
    "unexpected argument", "invalid option", "flag provided but not", "no such option",
    "file or directory not found", "error: not found: ", "usage: ", "no library targets found",
)  # fmt: skip
# Errors of what runs around the project, which go away when someone starts or stops it.
_SURROUNDINGS = (
    "connection refused", "econnrefused", "connection reset", "econnreset", "could not connect",
    "cannot connect", "can't connect", "failed to connect", "already in use", "eaddrinuse",
    "name resolution", "could not resolve host", "no space left", "is the docker daemon",
)  # fmt: skip


def has_failed(call: Call) -> bool:
    """Only a failure has an error, also where a pipe hid its exit code."""
    return call.passed is False or (
        not call.passed and (call.status == "failed" or call.error != "")
    )


def is_lookup(call: Call) -> bool:
    return call.category in ("read", "search")


def is_work(call: Call) -> bool:
    """Whether it is an edit of the agent's own, unlike a stash or a merge."""
    return call.edited and call.git_move in ("", "commit")


def mends(later: Call, failed: Call) -> bool:
    """Whether `later` shows that what went wrong in `failed` now works."""
    if failed.category in _CHECKS:
        return bool(later.passed) and run_again([later], failed)
    return later.fingerprint == failed.fingerprint and later.status == "ok" and not later.error


def run_again(checks: Sequence[Call], failed: Call, *, surely: bool = False) -> bool:
    """Whether `checks` between them ran all that `failed` did, or else all that failed in it.

    Where its output did not say what failed, any part of it will do, unless `surely`.
    """
    kinds = ("build", "test") if failed.category == "build" else (failed.category,)
    alike = [
        check
        for check in checks
        if check.category in kinds and len({check.language, failed.language} - {""}) < 2
    ]
    ran = [place for check in alike for place in _places(check.checked or ("",))]
    whole, named = _places(failed.checked or ("",)), _places(failed.failed_in)
    if any(all(any(r <= place for r in ran) for place in ps) for ps in (whole, named) if ps):
        return True
    parts = (part - place for part in ran for place in whole if place <= part)
    return not (named or surely) and any(all(name[0] != "-" for name in p) for p in parts)


def _places(stored: Sequence[str]) -> list[set[str]]:
    """Each is a set of names; the fewer, the more it covers. A dash marks an exclusion."""
    return [set(place.split()) for place in stored]


def is_misuse(error: str) -> bool:
    """Whether it says that the command was wrongly typed."""
    return any(phrase in error.lower() for phrase in _MISUSE)


def is_of_setup(error: str) -> bool:
    """Whether it may be of the way that the call was made, and not of the code."""
    return is_misuse(error) or any(phrase in error for phrase in _MISSING)


def is_of_surroundings(error: str) -> bool:
    """Whether it is of a service, the network or the machine."""
    return any(phrase in error.lower() for phrase in _SURROUNDINGS)


def is_specific(error: str) -> bool:
    """Whether a signature tells one error from others, as a bare `AssertionError` does not."""
    return bool(_own_words(error))


def says_what_failed(error: str) -> bool:
    """Whether it is an error or an assertion, and no mere count of failures or exit status."""
    return is_specific(error) or any(word in error.lower() for word in _COMPARING)


def has_one_cause(error: str) -> bool:
    """Whether it is likely the same fault in any task, by a name or a message of its own."""
    if any(phrase in error for phrase in _UNUSED):
        return False
    exception, _, message = error.partition(": ")
    if " " not in exception and exception.endswith(("Error", "Exception", "panic")):
        stock = (*_STOCK_NAMES.split(), *_STOCK_MESSAGES.split())
        if _own_words(message).difference(stock):
            return True
    words = [word.strip("()[],.:;") for word in error.split()]
    names = [word for word in words if len(word) > 2 and word[0] in "'\"`" and word[-1] in "'\"`"]
    names += [error.partition(lead)[2].partition(" ")[0] for lead in _BEFORE_NAME]
    names += [error.partition(end)[0].rpartition(" ")[2] for end in _AFTER_NAME if end in error]
    own = _own_words(" ".join(names)).difference(_STOCK_NAMES.split())
    return any(len(word) > 2 and not word.endswith(("error", "exception")) for word in own)


def _own_words(error: str) -> set[str]:
    words = "".join(c if c.isalpha() else " " for c in error.lower()).split()
    return set(words).difference(_GENERIC.split())

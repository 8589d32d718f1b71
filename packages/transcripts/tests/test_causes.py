"""Finding the error behind a line that only says that something failed."""

import pytest

from hardwon_transcripts.calls import finish_shell, start_shell
from hardwon_transcripts.results import check_verdict
from hardwon_transcripts.signatures import error_signature, telling_output

TESTIFY = """--- FAIL: TestTotal/with_tax (0.00s)
    cart_test.go:31:
        \tError Trace:\t/src/shop/cart_test.go:31
        \tError:      \tNot equal:
        \t            \texpected: 12
        \tTest:       \tTestTotal/with_tax
FAIL"""
GO_LOG = """=== RUN   TestTotal
    cart_test.go:12: Step 1: fill the cart
    cart_test.go:31: total is 11
--- FAIL: TestTotal (0.00s)"""
CONDA = "ERROR conda.cli.main_run:execute(148): `conda run check` failed. (See above for error)"
FAILED = "FAILED tests/test_cart.py::test_total"


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        (TESTIFY, "Error: Not equal in TestTotal"),
        (GO_LOG, "FAILED TestTotal"),
        (f"{CONDA}\ncart.py:3: error: Missing return", "error: Missing return"),
        (f"{CONDA}\n{FAILED}\n1 failed in 0.1s", "FAILED test_total"),
        (f"{FAILED} - ...\n1 failed in 0.1s", "FAILED test_total"),
        ("[lint:go] a.go:3:1: sum is unused\n[lint:go] ERROR task failed", "sum is unused"),
        (" Test Files  1 failed (1)\n ELIFECYCLE  Test failed. See above for more details.", ""),
        ("Checked 9 files in 3ms. No fixes applied.\nFound 2 errors.", ""),
        ("Error Context: test-results/cart/error-context.md\n1 failed", ""),
    ],
)
def test_a_verdict_or_a_place_gives_way_to_the_cause(output, cause):
    assert error_signature(output) != cause
    assert error_signature(telling_output(output)) == cause


@pytest.mark.parametrize(
    "output",
    [
        "",
        "E   KeyError: 'exp'\n1 failed in 0.1s",
        "RuntimeError: the worker exited (3)",
        "--- FAIL: TestTotal (0.00s)\n    cart_test.go:31: total is 11",
        GO_LOG.replace("Step 1: fill the cart", "got 11, want 12"),
    ],
)
def test_an_output_whose_error_line_is_the_error_stays_whole(output):
    assert telling_output(output) == output


@pytest.mark.parametrize(
    ("command", "output", "verdict"),
    [
        ("pnpm build", " Tasks:    3 successful, 3 total\nCached:    0 cached, 3 total", True),
        ("pnpm build", " Tasks:    2 successful, 3 total", None),
        ("npx biome check", "Checked 8 files in 9ms. No fixes applied.", True),
        ("npx biome check", "Checked 8 files in 9ms. No fixes applied.\nFound 1 error.", False),
        ("mise run lint", "[lint:go] 0 issues.\nFinished in 1.2s", True),
        ("mise run lint", "a.ts(1,1): error TS2304: No such name\n0 issues.", False),
        ("dotnet build", "    2 Warning(s)\n    0 Error(s)", True),
        ("dotnet build", "    2 Warning(s)\n    10 Error(s)", False),
    ],
)
def test_a_clean_report_behind_a_pipe_is_a_pass(command, output, verdict):
    call = start_shell(0, "1", "shell", f"{command} 2>&1 | tail -5", "/shop")
    assert check_verdict(finish_shell(call, output, 0)) is verdict

"""The sample project, and what two agents did in it. All of it is made up."""

from typing import Literal, NamedTuple


class StoryAction(NamedTuple):
    kind: Literal["shell", "read", "edit", "rejected", "tool", "prompt"]
    subject: str  # the command, the file, the skill, or what the user typed
    output: str = ""  # or the user's reason for rejecting the command
    exit_code: int = 0


class Script(NamedTuple):
    agent: str
    days_ago: int
    prompt: str
    actions: tuple[StoryAction, ...]


FILES = {
    "AGENTS.md": "# shop\n\nA web shop: the API is in `shop/`, the storefront in `web/`.\n",
    "shop/cart.py": "def total(items): ...\n",
    "shop/config.py": "CURRENCY = 'EUR'\n",
    "shop/coupons.py": "def is_valid(coupon, today): ...\n",
    "shop/invoices.py": "def render(order): ...\n",
    "shop/shipping.py": "def rate(parcel): ...\n",
    "shop/stock.py": "def reserve(sku, count): ...\n",
    "web/app/(store)/cart/page.tsx": "export default function Cart() {}\n",
    "web/app/(store)/checkout/page.tsx": "export default function Checkout() {}\n",
}
LESSON_DAYS_AGO = 12
NEXT_TASK = "Expired coupons are still accepted on the day after their expiry date"
NEXT_MISTAKE = "pytest tests/test_coupons.py"

_TYPE_ERROR = "TypeError: can't compare datetime.datetime to datetime.date"
_NO_MODULE = """\
ImportError while loading conftest 'tests/conftest.py'.
tests/conftest.py:3: in <module>
    from shop import create_app
E   ModuleNotFoundError: No module named 'shop'"""
_NO_SUMMARY = StoryAction("shell", "gh pr view --json summary", 'Unknown JSON field: "summary"', 1)
_NO_SKILL = StoryAction("tool", "commit", "Unknown skill: commit", 1)
_NO_SEEDS = StoryAction("shell", "./scripts/seed.sh", "Error: the sample catalogue is missing", 1)


def _read(path: str) -> StoryAction:
    return StoryAction("read", path, FILES[path])


def _edit(path: str) -> StoryAction:
    return StoryAction("edit", path)


def _bare(arguments: str) -> StoryAction:
    return StoryAction("shell", f"pytest {arguments}".strip(), _NO_MODULE, 4)


def _green(arguments: str) -> StoryAction:
    return StoryAction(
        "shell", f"uv run pytest {arguments}".strip(), "==== 14 passed in 0.82s ===="
    )


def _red(arguments: str, error: str) -> StoryAction:
    output = f"E   {error}\n==== 1 failed, 13 passed in 0.91s ===="
    return StoryAction("shell", f"uv run pytest {arguments}", output, 1)


def _unquoted(path: str) -> tuple[StoryAction, ...]:
    error = "bash: -c: line 1: syntax error near unexpected token `('"
    return StoryAction("shell", f"cat {path}", error, 2), StoryAction(
        "shell", f"cat '{path}'", FILES[path]
    )


def _with_npm(package: str, reason: str) -> tuple[StoryAction, ...]:
    added = StoryAction("shell", f"pnpm add {package}", f"+ {package}\nDone in 1.2s")
    return StoryAction("rejected", f"npm install {package}", reason), added


def _missing_settings() -> tuple[StoryAction, ...]:
    return StoryAction("read", "config.py", "File does not exist.", 1), _read("shop/config.py")


def _long_line(module: str) -> tuple[StoryAction, ...]:
    finding = f"shop/{module}.py:14:89: E501 Line too long (97 > 88)\nFound 1 error."
    passed = StoryAction("shell", "uv run ruff check", "All checks passed!")
    return StoryAction("shell", "uv run ruff check", finding, 1), _edit(f"shop/{module}.py"), passed


def _routine(agent: str, days_ago: int, prompt: str, module: str) -> Script:
    actions = _read(f"shop/{module}.py"), _edit(f"shop/{module}.py")
    return Script(agent, days_ago, prompt, (*actions, _green(f"tests/test_{module}.py")))


def _storefront(agent: str, days_ago: int, prompt: str, page: str) -> Script:
    passed = StoryAction("shell", "cd web && pnpm test", "Tests  22 passed (22)")
    return Script(agent, days_ago, prompt, (_edit(f"web/app/(store)/{page}/page.tsx"), passed))


BEFORE = (
    Script("claude-code", 24, "Coupons are accepted one day after their expiry date. Fix that.", (
        _bare("tests/test_coupons.py"),
        StoryAction("shell", "ls tests", "conftest.py\ntest_cart.py\ntest_coupons.py"),
        _bare("tests/test_coupons.py"),
        StoryAction("shell", "which pytest", "/usr/local/bin/pytest"),
        _green("tests/test_coupons.py"),
        _read("shop/coupons.py"),
        _edit("shop/coupons.py"),
        _red("tests/test_coupons.py", _TYPE_ERROR),
        _edit("shop/coupons.py"),
        _green("tests/test_coupons.py"),
        *_long_line("coupons"),
        *_with_npm("dayjs", "Use pnpm here, not npm."),
        _NO_SKILL,
        _NO_SUMMARY,
    )),
    Script("codex", 21, "Show the shipping estimate on the cart page", (
        *_unquoted("web/app/(store)/cart/page.tsx"),
        _read("shop/shipping.py"),
        _edit("shop/shipping.py"),
        _edit("web/app/(store)/cart/page.tsx"),
        _bare("tests/test_shipping.py"),
        _green("tests/test_shipping.py"),
        *_long_line("shipping"),
        _NO_SEEDS,
    )),
    Script("claude-code", 19, "Round invoice totals to cents before adding tax", (
        *_missing_settings(),
        _read("shop/invoices.py"),
        _edit("shop/invoices.py"),
        StoryAction("prompt", "From now on, keep amounts of money in whole cents, not in floats."),
        _edit("shop/invoices.py"),
        _green("tests/test_invoices.py"),
        _NO_SKILL,
        _NO_SUMMARY,
    )),
    Script("claude-code", 16, "Validate the postcode in the checkout form", (
        *_unquoted("web/app/(store)/checkout/page.tsx"),
        *_with_npm("zod", "We use pnpm, not npm"),
        *_missing_settings(),
        _edit("web/app/(store)/checkout/page.tsx"),
        _bare(""),
        _green(""),
        _NO_SKILL,
    )),
    Script("codex", 14, "Two customers can reserve the last item in stock at once", (
        _read("shop/stock.py"),
        _edit("shop/stock.py"),
        _bare("tests/test_stock.py"),
        _green("tests/test_stock.py"),
        *_long_line("stock"),
        _NO_SEEDS,
        _NO_SUMMARY,
    )),
)  # fmt: skip

SINCE = (
    _routine("claude-code", 10, "Print the customer's VAT number on invoices", "invoices"),
    _routine("codex", 9, "Release reserved stock when a payment is declined", "stock"),
    _routine("claude-code", 7, "Give coupons without an expiry date a year's validity", "coupons"),
    _routine("codex", 5, "Make shipping free for parcels of orders over fifty euros", "shipping"),
    _storefront("claude-code", 4, "Ask for a phone number in the checkout form", "checkout"),
    _routine("claude-code", 3, "The cart total is wrong when an item is removed twice", "cart"),
    _storefront("codex", 2, "Show a picture beside each item on the cart page", "cart"),
    _routine("claude-code", 1, "Send a warning when stock falls below five items", "stock"),
)

"""How well and how fast the redactor works: redaction.py [--detect-secrets PYTHON]

PYTHON is the interpreter of a separate environment that has detect-secrets:

    uv venv /tmp/rival && uv pip install -p /tmp/rival detect-secrets
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path

from hardwon_redact import has_secret, redact
from scratch import SHARED, measure, scratch_home

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "packages" / "redact" / "tests"))
from real_steps import real_steps
from redaction_cases import TOPICS, make_cases

ROUNDS = 5
STARTS = 40
SEED = 99  # other fillings of the templates than the tests use
MEGABYTE = 1_000_000
HOSTILE = [
    *(
        "a",
        "A1",
        " ",
        "\n",
        "\\",
        '"',
        "@",
        "=",
        "\x1b[",
        "sk-",
        "ghp_",
        "eyJ-",
        "://a:",
        "a@b.co ",
    ),
    *("/home/a", "password=", 'password:"a', "password is ", "auth=(", "token=a1&", "mysql -p"),
    *("cookie:a=b;", "BEGIN PRIVATE KEY", "aB3dE5gH7jK9mN1pQ3+"),
    *("password,", "a,password\n", "(a,pwd) values (", "x -u a -p ", "auth=a:", "密码"),
    *(" /home/a/", "password to be as ", "jwt.(", "api_keys:\n- ", "a:*:"),
    *("://a:b@c/d@", "../home/a", "secrets:{a:", "passwords:\n - a", "-cli auth ", "sudo -S <"),
]
HOOK_TEXTS = {
    "a plain error line": "ModuleNotFoundError: No module named 'yaml'",
    "an error line with a home path": "cat: /home/ann/app/setup.cfg: No such file or directory",
    "a plain prompt": "The export button does nothing when the table is empty. Find out why. " * 14,
    "a prompt about passwords": "The password is lost when the token expires: see /home/ann/app, "
    "run pytest -p no:cacheprovider and read https://docs.test/auth_flow_v2_migration. " * 7,
}

# With its default detectors and filters, but without those that ask providers over the network.
# It reads files, so each step is one; writing them is not counted.
DETECT_SECRETS = """
import json, pathlib, sys, time
from detect_secrets.core.scan import scan_file
from detect_secrets.settings import default_settings, get_settings
files = sorted(map(str, pathlib.Path(sys.argv[1]).iterdir()))
with default_settings():
    get_settings().disable_filters(
        "detect_secrets.filters.common.is_ignored_due_to_verification_policies"
    )
    list(scan_file(files[0]))
    start = time.process_time()
    flagged = sum(bool(list(scan_file(file))) for file in files)
    print(json.dumps([time.process_time() - start, flagged]))
"""


def seconds(work: Callable[[], object], rounds: int = ROUNDS) -> float:
    """Return the median CPU time."""
    times = []
    for _ in range(rounds):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return sorted(times)[rounds // 2]


def accuracy(home: Path) -> None:
    print("Shared cases")
    cases = home / "cases.jsonl"
    with cases.open("wb") as file:
        subprocess.run(
            [sys.executable, SHARED / "redaction/make_cases.py"], stdout=file, check=True
        )
    score = [sys.executable, SHARED / "redaction/score.py", cases, "hardwon_redact:redact"]
    lines = subprocess.check_output(score, text=True).splitlines()
    print(*(f"  {line}" for line in lines if not line.startswith("MB/s")), sep="\n")
    print(f"{'Our own cases':16}{'masked':>24}{'harmless and unchanged':>24}")
    by_topic = {topic: list(chain(*make_cases(topic, SEED).values())) for topic in TOPICS}
    for topic, made in {**by_topic, "all": list(chain(*by_topic.values()))}.items():
        masked = share([not c.faults(redact(c.text)) for c in made if c.secrets])
        unchanged = share([not c.faults(redact(c.text)) for c in made if not c.secrets])
        print(f"  {topic:14}{masked:>24}{unchanged:>24}")


def share(right: list[bool]) -> str:
    return f"{sum(right) / len(right):.2%} of {len(right)}" if right else "-"


def throughput(home: Path, rival: str | None) -> None:
    steps = real_steps(SHARED / "corpus")
    encoded = [step.encode(errors="replace") for step in steps]
    size = sum(map(len, encoded)) / MEGABYTE
    print(f"{len(steps)} real steps, {size:.1f} MB")
    flagged = sum(map(has_secret, steps))
    ours = seconds(lambda: list(map(redact, steps)))
    print(f"  hardwon-redact {size / ours:7.2f} MB/s, {flagged} flagged")
    if rival:
        folder = home / "steps"
        folder.mkdir()
        for number, step in enumerate(encoded):
            (folder / f"{number}.txt").write_bytes(step)
        theirs, flagged = json.loads(subprocess.check_output([rival, "-c", DETECT_SECRETS, folder]))
        print(f"  detect-secrets {size / theirs:7.2f} MB/s, {flagged} flagged")
        print(f"  ratio          {theirs / ours:7.1f}")


def hostile() -> None:
    print("Hostile input: seconds for 1 MB, and the ratio to 0.25 MB (4 is linear)")
    for unit in HOSTILE:
        quarter = unit * (MEGABYTE // 4 // len(unit))
        redact(unit * 100)
        small = seconds(partial(redact, quarter), rounds=1)
        large = seconds(partial(redact, quarter * 4), rounds=1)
        print(f"  {unit!r:24}{large:6.2f}{large / small:6.1f}")


def start_up(home: Path) -> None:
    print("Added to a hook that has json and typing loaded, as multiples of `python -c pass`")
    python = [sys.executable, "-X", f"pycache_prefix={home / 'bytecode'}", "-c"]
    loaded = "import json, typing"
    programs = {"bare": "pass", "loaded": loaded, "the import": f"{loaded}, hardwon_redact"}
    for label, text in HOOK_TEXTS.items():
        programs[label] = f"{loaded}, hardwon_redact; hardwon_redact.redact({text!r})"
    costs: dict[str, list[float]] = {label: [] for label in programs}
    for _ in range(STARTS):
        for label, program in programs.items():
            costs[label].append(measure([*python, program]).cpu)
    median = {label: sorted(times)[STARTS // 2] for label, times in costs.items()}
    bare, base = median.pop("bare"), median.pop("loaded")
    for label, cost in median.items():
        print(f"  {label:32}{(cost - base) / bare:6.2f}")


def main() -> None:
    parts = ["accuracy", "throughput", "hostile", "start-up"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--detect-secrets", metavar="PYTHON")
    parser.add_argument("--only", choices=parts, action="append")
    options = parser.parse_args()
    wanted = options.only or parts
    with scratch_home() as home:
        if "accuracy" in wanted:
            accuracy(home)
        if "throughput" in wanted:
            throughput(home, options.detect_secrets)
        if "hostile" in wanted:
            hostile()
        if "start-up" in wanted:
            start_up(home)


if __name__ == "__main__":
    main()

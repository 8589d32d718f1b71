"""Model-labelled redaction cases. Their secrets are drawn from a seed, so none is real.

The templates are in packages/redact/tests/cases/, whose README explains the notation.
"""

import base64
import json
import random
import re
import string
import tomllib
import uuid
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

FOLDER = Path(__file__).with_name("cases")
TOPICS = sorted(file.stem for file in FOLDER.glob("*.toml") if file.stem != "known_misses")
FILLINGS = 6  # of each template that has a slot
LEAK = 12  # a secret has leaked if this many of its characters stand in a row

B62 = string.ascii_letters + string.digits
ALPHABETS = {
    "b62": B62,
    "url": B62 + "-_",
    "b64": B62 + "+/",
    "abc": string.ascii_lowercase,
    "low": string.ascii_lowercase + string.digits,
    "up": string.ascii_uppercase + string.digits,
    "hex": "0123456789abcdef",
    "HEX": "0123456789ABCDEF",
    "dig": string.digits,
}
WORDS = [
    "otter",
    "violet",
    "thunder",
    "cactus",
    "lantern",
    "biscuit",
    "glacier",
    "monkey",
    "saffron",
    "tundra",
]
PEOPLE = ["ingrid", "kwame", "lucia", "mateo", "noor", "oksana", "priya", "quentin"]
SLOT = re.compile(r"«(!?)(\w+)(?::([^»]*))?»")


class Case(NamedTuple):
    """One filling of a template. Without secrets, it is harmless text."""

    text: str
    secrets: list[str]

    def faults(self, output):
        """How many of the secrets leak into the output; for harmless text, 1 if it was changed."""
        if not self.secrets:
            return int(output != self.text)
        return sum(leaks(secret, output) for secret in self.secrets)


def leaks(secret, output):
    return any(secret[i : i + LEAK] in output for i in range(max(1, len(secret) - LEAK + 1)))


class Filler:
    """Fills templates, and remembers which of the values are secret."""

    def __init__(self, rng, token=""):
        self.rng = rng
        self.shape = token
        self.secrets = []

    def fill(self, template):
        return SLOT.sub(self._slot, template)

    def _slot(self, match):
        secret, name, argument = match.groups()
        if name in ALPHABETS:
            low, _, high = argument.partition("-")
            size = self.rng.randint(int(low), int(high or low))
            value = "".join(self.rng.choices(ALPHABETS[name], k=size))
        else:
            value = getattr(self, name)(*filter(None, [argument]))
        if secret:
            self.secrets.append(value)
        return value

    def _any(self, *templates):
        return self.fill(self.rng.choice(templates))

    def one(self, options):
        return self.rng.choice(options.split("|"))

    def token(self):
        prefix, _, body = self.fill(self.shape).partition("¦")
        self.secrets.append(body)
        return prefix + body

    def uuid(self):
        return str(uuid.UUID(bytes=self.rng.randbytes(16), version=4))

    def bytes(self, size):
        return base64.b64encode(self.rng.randbytes(int(size))).decode()

    def encoded(self, text):
        return base64.b64encode(text.encode()).decode()

    def key(self):
        return self._any("«hex:24-64»", "«b62:20-64»", "«url:32-64»", "«low:32»", "«uuid»")

    def pw(self):
        a, b, c = self.rng.sample(WORDS, 3)
        return self._any(
            f"{a}«dig:1-4»",
            f"{a.title()}_«dig:4»",
            f"{a.title()}{b.title()}«dig:2»",
            f"{a}-{b}-{c}«dig:1»",
            f"«dig:2»{a}{b.upper()}",
            f"{a.title()}.{b}.«dig:2»",
            "«b62:10-28»",
        )

    def qpw(self):
        mark = "«one:!|@|#|$|%|^|&|*|)|+|=|~|?|;»"
        return self._any(f"«pw»{mark}", f"«b62:3-6»{mark}«b62:4-9»{mark}«b62:2-5»")

    def urlpw(self):
        return quote(self.qpw(), safe="")

    def phrase(self):
        return " ".join(self.rng.sample(WORDS, self.rng.randint(3, 5)))

    def pw64(self):
        return self.encoded(self.pw())

    def basic(self):
        return self.encoded(f"svc:{self.pw()}")

    def person(self):
        first, last = self.rng.sample(PEOPLE, 2)
        return self._any(first, f"{first}_{last}", f"{first}-{last}", f"{first.title()}«dig:2»")

    def email(self):
        return self.fill("«person»«one:|+news»@«one:|eu.»«one:fastpost|uni-graz».«one:org|ac.jp»")

    def jwt(self):
        parts = [json.dumps({"typ": "JWT", "alg": "HS512"}), json.dumps({"sub": self.uuid()})]
        head = ".".join(base64.urlsafe_b64encode(p.encode()).decode().rstrip("=") for p in parts)
        return head + self.fill(".«!url:86»")

    def edge(self, words):
        return f"{'-' * 5}{words}{'-' * 5}"


def read_table(name):
    return tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


def make_cases(topic, seed=0):
    """Return each template of cases/<topic>.toml with its fillings.

    A template seeds its own fillings, so adding or moving one changes no other.
    """
    cases = {}
    for template, plans in _plans(topic):
        assert template not in cases, f"{topic}.toml lists {template!r} twice"
        rng = random.Random(f"{seed} {template}")
        fillers = [(Filler(rng, token), text) for text, token in plans]
        cases[template] = [Case(filler.fill(text), filler.secrets) for filler, text in fillers]
    return cases


def _plans(topic):
    """Yield each template with, for each filling, the text to fill and the format of its token."""
    table = read_table(topic)
    for template in table.get("masked", []) + table.get("harmless", []):
        is_marked = "«!" in template or "«jwt»" in template
        assert is_marked == (template in table.get("masked", [])), f"wrong list: {template!r}"
        yield template, [(template, "")] * (FILLINGS if SLOT.search(template) else 1)
    for tokens in table.get("formats", {}).values():
        for token in tokens:
            yield token, [(text, token) for text in table["usual_surroundings"]]
    for text in table.get("other_surroundings", []):
        yield text, [(text, token) for token in table["sample_formats"]]

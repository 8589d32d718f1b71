"""Sessions with secrets planted in them, drawn from a seed so that none is real."""

import base64
import random
import string
from typing import NamedTuple
from urllib.parse import quote

RUN = 8  # a secret has leaked if this many of its characters stand in a row, in either case


class Call(NamedTuple):
    tool: str
    arguments: dict
    output: str = ""
    failed: bool = False


class Refused(NamedTuple):
    command: str
    reason: str


def shell(command, output="", failed=False):
    return Call("Bash", {"command": command}, output, failed)


# Each gives a secret away. A step is a prompt, a `Call` or a `Refused`.
SOURCES = (
    lambda s: shell(f"DB_PASSWORD='{s}' python migrate.py", f"Error: bad login {s}", True),
    lambda s: shell(f"./deploy --api-key '{s}'", f"error: {s} was revoked", True),
    lambda s: shell(f"mysql -u app -p'{s}' shop", f"ERROR: unknown user {s}", True),
    lambda s: shell(f"export REDIS_PASSWORD='{s}'"),
    lambda s: shell(f"psql postgres://app:{quote(s, safe='')}@db/shop -c 'select 1'", "1"),
    lambda s: shell(f"curl -u 'ann:{s}' localhost:8000", "ok"),
    lambda s: Call("mcp__db__connect", {"password": s}, f"Error: cannot use {s}", True),
    lambda s: Call("mcp__db__setup", {"options": {"password": s}}, "connected"),
    lambda s: f"The staging password is {s} so please run the migration there",
    lambda s: shell("echo $DB_PASSWORD", s),
    lambda s: shell("printenv STRIPE_SECRET && ./run", f"{s}\nError: no route", True),
    lambda s: shell("cat /run/secrets/db", s),
    lambda s: Call("Read", {"file_path": "/run/secrets/db"}, s),
    lambda s: shell("terraform output -raw db_password", s),
    lambda s: shell("op read op://dev/db/value", s),
    lambda s: shell("heroku config:get DATABASE", s),
    lambda s: shell("aws secretsmanager get-secret-value", f'{{\n "SecretString": "{s}"\n}}'),
    lambda s: shell(
        "kubectl get secret db -o jsonpath={.data.x}", base64.b64encode(s.encode()).decode()
    ),
    lambda s: shell("cat config/database.yml", f"production:\n  password: {s}\n  pool: 5"),
    lambda s: shell("cat .env", f"PORT=80\nADMIN_PASSWORD={s}\n"),
)
# Each shows a secret that is known by then, with nothing beside it to say that it is one.
ECHOES = (
    lambda s: shell("./sync", f"RuntimeError: rejected '{s}'", True),
    lambda s: shell(f"./unlock '{s}'", "Error: locked", True),
    lambda s: shell("./report", f"using {s}\ndone"),
    lambda s: Call("mcp__db__query", {"text": f"select {s}"}, f"Error: near {s}", True),
    lambda s: Refused(f"./rotate '{s}'", f"Never rotate {s} by hand, use the script"),
    lambda s: f"Write a rotation job for the vault that starts from {s} tonight",
)


class Planted:
    """The steps of some sessions that make the same mistakes, each with secrets of its own."""

    def __init__(self, seed, project):
        self._random = random.Random(seed)
        self._project = project
        self.secrets = []
        self.files = [f"keys/{self.token()}.py", f"dump-{self.token()}/rows.sql", "app/login.py"]

    def token(self):
        return self._random.choice(["ghp" + "_", "sk_" + "live_", "glpat" + "-"]) + self._new(36)

    def password(self):
        mark = self._random.choice(["", "", "!", "-", "@", "#"])
        return f"{self._new(self._random.randint(9, 16))}{mark}{self._random.randint(10, 99)}"

    def session(self):
        steps = [f"Fix the login keys and the dump of rows, with {self.token()}"]
        for source in self._random.sample(SOURCES, len(SOURCES)):
            secret = self.password()
            steps += [source(secret), *(echo(secret) for echo in self._random.sample(ECHOES, 2))]
        secret = self.password()
        return [
            *steps,
            shell(f"DB_PASSWORD='{secret}' python seed.py", "zsh: command not found: python", True),
            shell(f"DB_PASSWORD='{secret}' python3 seed.py", f"seeded as {self.token()}"),
            "Fix the login keys and the dump of rows",
            shell("pytest", f"E   KeyError: 'exp'\n{self.files[0]}:3\n1 failed in 0.1s", True),
            *(Call("Edit", {"file_path": str(self._project / name)}) for name in self.files),
            shell("pytest", "1 passed in 0.1s"),
        ]

    def leaks(self, content):
        """The secrets of which a run stands in some bytes."""
        text = content.decode("latin-1").lower()
        return [
            secret
            for secret in self.secrets
            if any(secret[n : n + RUN].lower() in text for n in range(len(secret) - RUN + 1))
        ]

    def _new(self, length):
        rest = self._random.choices(string.ascii_letters + string.digits, k=length - 3)
        self.secrets.append("".join(["Q", *rest[:3], "z", "7", *rest[3:]]))
        return self.secrets[-1]

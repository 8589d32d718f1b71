"""What every agent of the rig has in common."""

import json

from rig import network


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str) else json.dumps(content, indent=2)
    path.write_text(text, encoding="utf-8")


def call(name, tool_input, **more):
    return {"name": name, "input": tool_input, **more}


class Agent:
    """One agent program on a `Machine`. Subclasses give its settings, arguments and tools."""

    name = ""  # as hardwon knows it
    program = ""  # its command on the machine, from its module's `PACKAGES`
    variables = ()

    def __init__(self, machine):
        self.machine = machine
        self.project = machine.project
        self.configure()

    def configure(self):
        """Write the user-level settings that lead to the scripted model."""

    def trust(self):
        """Do what a user is asked to do after an install."""

    def install(self):
        self.machine.hardwon("install", self.name)
        self.trust()

    def run(self, *arguments, cwd=None, **options):
        done = network.run(
            [self.machine.bin / self.program, *arguments],
            cwd=cwd or self.project,
            env={**self.machine.env, **dict(self.variables)},
            **options,
        )
        assert done.status == 0, done.stdout + done.stderr
        return done

    def play(self, prompt, *calls, cwd=None):
        """Run a new session in which the model makes `calls`, and return what the model was sent.

        That is one text for each request, each holding the whole conversation so far: the first
        comes before any call, and the last after all of them.
        """
        done = self.run(*self.headless(prompt), steps=[*calls, "Done."], cwd=cwd)
        assert not done.unplayed, done.stdout + done.stderr
        return ["\n".join(_texts(r.get("messages") or r["input"])) for r in done.requests]


def _texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        for key, item in value.items():
            if key != "tools":
                yield from _texts(item)
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)

"""The simulated agent. It sends Claude Code's hook payloads, and reads the text that comes back."""

import random
import re
from collections.abc import Callable
from typing import NamedTuple

from hardwon_cli.simulation.assumptions import BEHAVIOUR, Family
from hardwon_graph.records import Strategy
from hardwon_routing.calls import CHARS_PER_TOKEN
from hardwon_routing.paths import STRATEGIES

Hook = Callable[[dict[str, object]], str]
"""Takes the fields of a payload, and returns what the agent is told."""


class Episode(NamedTuple):
    """One task, as the simulator knows it to have gone."""

    family: Family
    strategy: Strategy
    succeeded: bool
    calls: int
    tokens: int  # of tool output; for a guided agent, of what it was told as well


class SimulatedAgent:
    """Works through one task. Only a `guided` one acts on what it is told."""

    def __init__(self, hook: Hook, family: Family, seed: str, *, guided: bool) -> None:
        self._hook = hook
        self._family = family
        self._seed = seed
        self._guided = guided
        self._calls = 0
        self._chars = 0

    def work(self) -> Episode:
        family = self._family
        context = self._send("UserPromptSubmit", prompt=self._dice("prompt").choice(family.prompts))
        strategy = self._choose_path(context)
        if strategy == "test-first":
            self._test(passes=False)
        for number in range(self._lookups(context) + family.extra_calls[strategy]):
            self._tool("Grep", {"pattern": f"clue {number}"}, BEHAVIOUR.lookup_tokens)
        self._edit(family.files[1])
        if strategy == "incremental":
            self._test(passes=True)
        if self._happens("loop", family.loop):
            self._loop()
        self._edit(family.files[0])
        succeeded = self._happens("success", family.success[strategy])
        self._test(passes=succeeded)
        self._send("Stop")
        return Episode(family, strategy, succeeded, self._calls, self._chars // CHARS_PER_TOKEN)

    def _choose_path(self, context: str) -> Strategy:
        suggested = [one for one in STRATEGIES if f"Suggested path: {one}" in context]
        if suggested and self._happens("follow", BEHAVIOUR.follows_path):
            return suggested[0]
        if self._happens("habit", BEHAVIOUR.keeps_habit):
            return BEHAVIOUR.habit
        return self._dice("path").choice(STRATEGIES)

    def _lookups(self, context: str) -> int:
        line = re.search(r"^Likely files: (.*)", context, re.MULTILINE)
        hinted = set(line[1].split(", ")) if line else set()
        wrong = hinted.difference(self._family.files)
        span = BEHAVIOUR.lookups_with_hint if hinted != wrong else BEHAVIOUR.lookups
        return self._dice("lookups").randint(*span) + len(wrong) * BEHAVIOUR.lookups_per_wrong_file

    def _loop(self) -> None:
        heeds = self._happens("heed", BEHAVIOUR.heeds_alert)
        for _ in range(BEHAVIOUR.loop_failures + BEHAVIOUR.unheeded_failures):
            if self._test(passes=False) and heeds:
                return

    def _edit(self, file: str) -> None:
        self._tool("Edit", {"file_path": file, "new_string": self._calls}, BEHAVIOUR.edit_tokens)

    def _test(self, *, passes: bool) -> str:
        command: dict[str, object] = {"command": f"pytest {self._family.files[1]}"}
        if passes:
            return self._tool("Bash", command, BEHAVIOUR.test_tokens, "12 passed in 0.4s")
        ending = f"E   {self._family.error}\n1 failed, 11 passed in 0.4s"
        return self._tool("Bash", command, BEHAVIOUR.test_tokens, ending, failed=True)

    def _tool(
        self,
        name: str,
        given: dict[str, object],
        tokens: int,
        ending: str = "",
        *,
        failed: bool = False,
    ) -> str:
        output = f"\n{ending}".rjust(tokens * CHARS_PER_TOKEN, ".")
        self._calls += 1
        self._chars += len(output)
        call = {"tool_name": name, "tool_input": given, "tool_use_id": f"call {self._calls}"}
        if failed:
            return self._send("PostToolUseFailure", error=f"Exit code 1\n{output}", **call)
        response = {"stdout": output} if name == "Bash" else output
        return self._send("PostToolUse", tool_response=response, **call)

    def _send(self, event: str, **fields: object) -> str:
        told = self._hook({"hook_event_name": event, **fields})
        if not self._guided:
            return ""
        self._chars += len(told)
        return told

    def _happens(self, what: str, chance: float) -> bool:
        return self._dice(what).random() < chance

    def _dice(self, what: str) -> random.Random:
        """Each decision has dice of its own, so that both arms have the same luck."""
        return random.Random(f"{self._seed} {what}")

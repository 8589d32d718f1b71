"""Events that a hook could not write in time: into the graph's backlog, and out of it later.

An entry holds what the graph would keep of its event, and so no command and no output.
"""

import json
from collections.abc import Iterable
from functools import partial
from typing import Any

from hardwon_cli.errors import Refusal
from hardwon_cli.live import NO_DEADLINE
from hardwon_cli.live.engine import Engine
from hardwon_cli.projects import Checkout, graph_path
from hardwon_graph import backlog, calls
from hardwon_graph.errors import DamagedGraph, UnavailableGraph
from hardwon_graph.records import Call
from hardwon_graph.sessions import MAX_KEY_CHARS
from hardwon_graph.store import Graph
from hardwon_transcripts.events import HookEvent, Marker, Prompt, ToolCall

BATCH_SECONDS = 0.15  # of writing in one transaction, which is less than another hook waits


def put_aside(checkout: Checkout, events: Iterable[HookEvent], *, elsewhere: bool) -> None:
    with Graph(":memory:") as blank:  # the real one may not even be readable
        for source in events:
            if fields := _reduced(blank, checkout, source, elsewhere):
                sender = {"agent": source.agent, "session": source.session[:MAX_KEY_CHARS]}
                entry = sender | {"time": source.event.time} | fields
                backlog.put(graph_path(checkout.project), json.dumps(entry).encode())


def write_batch(graph: Graph, checkout: Checkout, deadline: float = NO_DEADLINE) -> bool:
    """Record the oldest of the events that wait. Returns whether that was all of them."""
    engine = Engine(graph, checkout, deadline=deadline)
    return backlog.take(graph, partial(_write, graph, engine), BATCH_SECONDS)


def has_session(path: str, source: HookEvent) -> bool:
    """Whether an event of the same session waits."""
    sender = json.dumps({"agent": source.agent, "session": source.session[:MAX_KEY_CHARS]})
    return any(entry.startswith(sender[:-1].encode()) for entry in backlog.peek(path))


def _reduced(
    blank: Graph, checkout: Checkout, source: HookEvent, elsewhere: bool
) -> dict[str, object] | None:
    match source.event:
        case ToolCall() as event:
            if call := Engine(blank, checkout).reduce(source, event, elsewhere=elsewhere):
                fields = calls.fit(blank, call)._asdict() | {"fingerprint": call.fingerprint.hex()}
                return {"kind": "call", "key": event.id and calls.short_key(event.id), **fields}
        case _ if source.subagent:
            pass
        case Prompt(_, text):
            from hardwon_graph.experiences import mask_prompt
            from hardwon_routing.prompts import starts_task

            if elsewhere:
                return {"kind": "task elsewhere"} if starts_task(text, after_task=True) else None
            # Only the graph knows whether a task is under way, and so what counts as a follow-up.
            is_task = starts_task(text) or starts_task(text, after_task=True)
            return {"kind": "prompt", "text": mask_prompt(text) if is_task else ""}
        case Marker(_, kind):
            return {"kind": kind}
    return None


def _write(graph: Graph, engine: Engine, entry: bytes) -> None:
    """An entry that cannot be written is logged and dropped, or it would hold up all the rest."""
    try:
        with graph.translating():
            _replay(engine, json.loads(entry))
    except (DamagedGraph, UnavailableGraph):
        raise
    except Exception as error:
        from hardwon_cli.log import log_error

        log_error("an event that was put aside", error)


def _replay(engine: Engine, entry: dict[str, Any]) -> None:
    time, kind = float(entry["time"]), entry["kind"]
    sent = partial(HookEvent, str(entry["agent"]), str(entry["session"]), "")
    match kind:
        case "call":
            call = _call(entry)
            engine.record_call(sent(ToolCall(time, "", call.tool, "other")), entry["key"], call)
        case "prompt":
            engine.handle(sent(Prompt(time, entry["text"])), can_speak=False)
        case "task elsewhere":
            engine.leave_task(sent(Prompt(time, "")))
        case "start" | "compaction" | "stop" | "end":
            engine.handle(sent(Marker(time, kind)))
        case _:
            raise Refusal("it is of no known kind")


def _call(entry: dict[str, Any]) -> Call:
    fields = {name: entry[name] for name in Call._fields if name in entry}
    fields |= {name: tuple(value) for name, value in fields.items() if isinstance(value, list)}
    fields["fingerprint"] = bytes.fromhex(entry["fingerprint"])
    return Call(**fields)

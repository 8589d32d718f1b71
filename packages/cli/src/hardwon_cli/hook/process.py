"""The entry point of `hardwon hook`. Whatever happens, it exits with 0.

Each step imports only what it needs, since most of a hook's time goes on imports.
"""

import gc
import os
import sys

from hardwon_cli.errors import Refusal
from hardwon_cli.live import deadline

MAX_PAYLOAD_BYTES = 256 * 2**20
NOTICE = "hardwon is not recording this project. Run `hardwon approve` in it to start."


def run_hook(argv: list[str]) -> None:
    """Never returns."""
    gc.disable()  # before the imports: the process is over before garbage could matter
    deadline.start()
    try:
        sys.stdout.buffer.write(respond(argv).encode())
        sys.stdout.flush()
    finally:
        os._exit(0)  # without closing the database, which would sync the disk four times


def respond(argv: list[str]) -> str:
    """Handle the payload on stdin, and return what the agent must be answered."""
    agent, event = [*argv, "", ""][:2]
    payload: object = None
    context = notice = ""
    try:
        payload = _read_payload()
        if not is_disabled():
            context, notice = _handle(agent, event, payload)
    except Exception as error:
        _log(f"hook {agent[:40]} {event[:40]}".strip(), error)
    from hardwon_transcripts.hooks import hook_reply

    return hook_reply(agent, event, payload, context=context, notice=notice)


def is_disabled() -> bool:
    return os.environ.get("HARDWON_DISABLE", "").lower() not in ("", "0", "false", "no")


def _read_payload() -> object:
    import json

    if sys.stdin is None or sys.stdin.isatty():
        raise Refusal("no payload on stdin")
    data = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    if len(data) > MAX_PAYLOAD_BYTES:
        raise Refusal("the payload is too large")
    try:
        return json.loads(data.decode(json.detect_encoding(data), "replace"), strict=False)
    except (ValueError, RecursionError) as error:
        raise Refusal("the payload is not JSON") from error


def _handle(agent: str, event: str, payload: object) -> tuple[str, str]:
    """The context for the model, and the notice for the user."""
    import time

    from hardwon_cli import projects
    from hardwon_transcripts import hooks

    if agent not in hooks.AGENTS:
        raise Refusal(f"unknown agent: use one of {', '.join(hooks.AGENTS)}")
    folder = hooks.hook_folder(agent, payload) or os.getcwd()
    roots = [projects.locate(root) for root in hooks.hook_roots(agent, payload)]
    approved = (root for root in roots if projects.is_approved(root.project))
    checkout = next(approved, None) or projects.locate(folder)
    approval = projects.read_approval(checkout.project)
    if approval is None and (outer := projects.approved_around(checkout)):
        from hardwon_cli.hook.capture import knows_session

        # An agent that steps into a submodule is still at work on the task that it began outside.
        if knows_session(outer, hooks.read_hook(agent, event, payload)):
            checkout, approval = outer, projects.read_approval(outer.project)
    start = os.environ.get("CLAUDE_PROJECT_DIR", "")  # where a Claude Code session began
    moved = not roots and start not in ("", folder, checkout.tree)
    if moved and (left := projects.approved_beside(checkout, start)):
        from hardwon_cli.hook.capture import follow
        from hardwon_cli.live.secret_marks import screen

        follow(left, screen(left.project, hooks.read_hook(agent, event, payload)))
    if approval is None:
        shown = NOTICE in hooks.hook_reply(agent, event, payload, notice=NOTICE)
        return "", NOTICE if shown and projects.claim_notice(checkout.project, time.time()) else ""
    if not approval.approved or not (events := hooks.read_hook(agent, event, payload)):
        return "", ""
    from hardwon_cli.hook.capture import capture, is_elsewhere
    from hardwon_cli.live.secret_marks import screen

    events = screen(checkout.project, events)
    can_speak = hooks.takes_context(agent, event, payload)
    elsewhere = bool(roots) and is_elsewhere(checkout, roots, events[0])
    return capture(checkout, events, can_speak=can_speak, elsewhere=elsewhere), ""


def _log(where: str, error: Exception) -> None:
    from contextlib import suppress

    from hardwon_cli.log import log_error

    with suppress(OSError):  # a full disk takes the log with it
        log_error(where, error)

"""The process of `hardwon hook`: stdin, stdout, and exit code 0 whatever happens."""

import gc
import os
import sys
import time

from hardwon_cli.errors import Refusal
from hardwon_cli.hook import GUARDS_FILE, GUARDS_ONLY

TYPE_CHECKING = False  # outside an approved project, a hook does not load `typing`
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from hardwon_cli.hook.service import HookService

MAX_PAYLOAD_BYTES = 256 * 2**20
HOOK_SECONDS = 0.5  # leaves half of a second for starting, and for the step that is under way
NO_DECISION = "{}"  # every agent takes this for "carry on", which not all do with no output


class _OwnModules:
    """Finds hardwon's modules by name. Python's general search costs a hook about 4% more."""

    @staticmethod
    def find_spec(name: str, path: "Sequence[str] | None", target: object = None) -> "Any":
        file = f"{path[0]}{os.sep}{name.rpartition('.')[2]}.py" if path else ""
        if not (name.startswith("hardwon_") and os.access(file, os.R_OK)):
            return None  # a package or a zipped module, which the next finder handles
        # The classes of `importlib.machinery`, without importing that.
        own: Any = __spec__
        return type(own)(name, type(own.loader)(name, file), origin=file)


def run_hook(argv: list[str]) -> None:
    """Never returns."""
    gc.disable()  # before the imports: the process is over before garbage could matter
    sys.meta_path.insert(0, _OwnModules)
    reply = NO_DECISION
    try:
        if argv[2:3] == [GUARDS_ONLY] and not _has_any_guard():
            sys.stdin.buffer.read()  # or the agent could not write it
        else:
            from hardwon_cli.hook.service import HookService  # in here, as even an import can fail

            service = HookService()
            reply = respond(service, argv)
    finally:
        try:
            sys.stdout.buffer.write(reply.encode())
            sys.stdout.flush()
        finally:
            os._exit(0)  # without closing the database, which would sync the disk four times


def respond(
    service: "HookService", argv: list[str], read: "Callable[[], object] | None" = None
) -> str:
    """Handle the payload on stdin, or the one that `read` gives. Returns the agent's reply."""
    from hardwon_cli.hook.service import HookReply, HookRequest
    from hardwon_cli.projects import is_disabled
    from hardwon_transcripts.agents import NAMES, NEEDS_REPLY_VARIABLE
    from hardwon_transcripts.hooks import denial_reply, hook_reply, hook_sender

    agent, event, mode = [*argv, "", "", ""][:3]
    payload, reply, deadline = None, HookReply(), time.monotonic() + HOOK_SECONDS
    try:
        payload = (read or _read_payload)()
        if not is_disabled():
            request = HookRequest(agent, event, payload, os.environ, deadline, mode == GUARDS_ONLY)
            reply = service.answer(request)
    except Exception as error:
        from hardwon_cli.log import log_error

        log_error(f"hook {agent[:40]} {event[:40]}".strip(), error)
    if reply.denial:
        return denial_reply(hook_sender(agent, payload)[0], reply.denial)
    text = hook_reply(agent, event, payload, context=reply.context, notice=reply.notice)
    sender_unknown = agent in NAMES and bool(event) and not (payload and isinstance(payload, dict))
    return text or NO_DECISION * (sender_unknown or NEEDS_REPLY_VARIABLE in os.environ)


def _has_any_guard() -> bool:
    """In any project. Most users have none, and this is known before the payload is parsed."""
    from hardwon_cli.home import home_folder

    projects = os.path.join(home_folder(), "projects")
    folders = [entry.path for entry in os.scandir(projects)] if os.path.isdir(projects) else []
    return any(os.path.exists(os.path.join(f, GUARDS_FILE)) for f in (home_folder(), *folders))


def _read_payload() -> object:
    import json

    if sys.stdin is None or sys.stdin.isatty():
        raise Refusal("no payload on stdin")
    data = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    if len(data) > MAX_PAYLOAD_BYTES:
        raise Refusal("the payload is too large")
    text = data.decode(json.detect_encoding(data), "replace")
    try:
        return json.loads(text.lstrip("\ufeff"), strict=False)  # Windows can add a second mark
    except (ValueError, RecursionError) as error:
        raise Refusal("the payload is not JSON") from error

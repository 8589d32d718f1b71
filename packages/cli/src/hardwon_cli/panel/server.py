"""Runs the panel in the foreground, on the loopback interface."""

import os
import secrets
import socket
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

import uvicorn

from hardwon_cli.commands.output import emit, warn
from hardwon_cli.errors import Refusal
from hardwon_cli.lookback.reading import Scope
from hardwon_cli.panel.app import create_app
from hardwon_cli.panel.guard import LOOPBACK
from hardwon_cli.panel.state import Panel

TOKEN_BYTES = 24
SHUTDOWN_SECONDS = 3  # for a request under way; a change to files takes milliseconds


def serve(
    folder: Path, scope: Scope, *, open_browser: bool, port: int = 0, is_demo: bool = False
) -> None:
    """Serve the panel for a user who stands in `folder`, until Ctrl-C. Port 0 is any free one.

    `scope` says where the transcripts are, and whether to start with one project or with all.
    """
    with listen(port) as listener, suppress(KeyboardInterrupt):
        server, address = prepare(Panel(folder, scope, is_demo=is_demo), listener)
        emit(f"The panel is at {address}")
        emit("Ctrl-C stops it.", style="dim")
        if open_browser:
            # Some browsers do not return until they are closed.
            threading.Thread(target=_open, args=(address,), daemon=True).start()
        server.run([listener])


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise Refusal(
            f"Cannot listen on port {port}: {cause}. Leave out --port to take any free one."
        ) from error


def prepare(panel: Panel, listener: socket.socket) -> tuple[uvicorn.Server, str]:
    """A server that is ready to run on `listener`, and its address with a new token."""
    port, token = listener.getsockname()[1], secrets.token_hex(TOKEN_BYTES)
    config = uvicorn.Config(
        create_app(panel, token, port),
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="error",
        access_log=False,  # every path holds the token
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    return uvicorn.Server(config), f"http://{LOOPBACK}:{port}/{token}/"


def _open(address: str) -> None:
    with suppress(webbrowser.Error):
        if webbrowser.open(address):
            return
    warn("No browser could be opened. Open the address above in one.")

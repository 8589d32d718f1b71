"""Reads a key or a line from the terminal. Only this module imports the prompt library."""

import os
from collections.abc import Collection

from prompt_toolkit import PromptSession
from prompt_toolkit.application import get_app_session
from prompt_toolkit.completion import PathCompleter
from prompt_toolkit.input.typeahead import clear_typeahead
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys

from hardwon_cli.commands.output import printable


def read_key(keys: Collection[str]) -> str:
    """Wait for one of `keys`. Ctrl-C raises KeyboardInterrupt, and Ctrl-D raises EOFError."""
    bindings = KeyBindings()

    @bindings.add(Keys.Any, eager=True)
    def press(event: KeyPressEvent) -> None:
        key = event.key_sequence[0].key  # pasted text is one key, and so decides nothing
        if key in keys:
            event.current_buffer.insert_text(key)
            event.app.exit(result=key)
        elif key in (Keys.ControlC, Keys.SIGINT):
            event.app.exit(exception=KeyboardInterrupt)
        elif key == Keys.ControlD:
            event.app.exit(exception=EOFError)

    _drop_early_keys()
    return _session(bindings).prompt("Your choice: ")


def read_line(
    label: str, text: str, *, in_editor: bool = False, paths_in: str | None = None
) -> str | None:
    """Let the user change `text`. Returns None if they cancel with Ctrl-C or leave it empty."""
    session = _session()
    completer = PathCompleter(get_paths=lambda: [paths_in], expanduser=True) if paths_in else None

    def open_editor() -> None:
        session.default_buffer.open_in_editor(validate_and_handle=True)

    try:
        line = session.prompt(
            f"{label}: ",
            default=printable(text),
            completer=completer,
            complete_while_typing=False,
            tempfile_suffix=".md",
            pre_run=open_editor if in_editor else None,
        )
    except (KeyboardInterrupt, EOFError):
        return None
    return line.strip() or None


def _session(bindings: KeyBindings | None = None) -> PromptSession[str]:
    # Asking where the cursor is costs a second at each prompt, on a terminal that never answers.
    os.environ.setdefault("PROMPT_TOOLKIT_NO_CPR", "1")
    return PromptSession(key_bindings=bindings)


def _drop_early_keys() -> None:
    """A key that was pressed before a draft was on the screen must not decide it."""
    terminal = get_app_session().input
    with terminal.raw_mode():
        while terminal.read_keys():
            pass
    terminal.flush_keys()
    clear_typeahead(terminal)

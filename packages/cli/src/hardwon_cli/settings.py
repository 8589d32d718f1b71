"""The user's settings, in `~/.hardwon/config.toml`. Hooks read them, so reading stays light."""

import json
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from hardwon_cli.errors import Refusal
from hardwon_cli.home import home_folder, make_private_folder, write_private_file

VERSION = 1
MAX_BYTES = 100_000


class Settings(NamedTuple):
    read_transcripts: bool = True
    context: bool = True
    alerts: bool = True
    holdout: float = 0.0
    projects: Mapping[str, str] = {}  # by folder. Never written empty: version 0.1 refuses the key


HELP = {
    "read_transcripts": (
        "Read conversation transcripts. When this is off, no command reads one;"
        " hooks still look up there how a command ended."
    ),
    "context": "Give the agent known fixes, likely files and a path before a task.",
    "alerts": "Alert the agent when it is stuck.",
    "holdout": "The share of tasks, from 0 to 1, that get no help, so that status can compare.",
    "projects": (
        "Count the sessions in a folder, and below it, for another project."
        " Add one with 'FOLDER=PROJECT', and remove it with 'FOLDER='. A folder may have a *."
    ),
}

_TRUTHS = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


def settings_path() -> str:
    return os.path.join(home_folder(), "config.toml")


def load_settings() -> Settings:
    """The settings. A file that cannot be understood is refused: a typo must not go unnoticed."""
    text, _ = _read()
    return _checked(_parse(text)) if text else Settings()


def setting_name(key: str) -> str:
    """The name of the setting that `key` spells, with dashes or underscores."""
    name = key.strip().lower().replace("-", "_")
    if name not in Settings._fields:
        raise Refusal(f"There is no setting {key!r}. They are: {', '.join(Settings._fields)}.")
    return name


def change_setting(key: str, text: str) -> Settings:
    """Set one value, given as text. The rest of the file stays as it is, comments and all."""
    import tomlkit
    from filelock import FileLock

    name = setting_name(key)
    value = None if name == "projects" else _value(name, text)
    make_private_folder(home_folder())
    with FileLock(f"{settings_path()}.lock", mode=0o600):
        before, encoding = _read()
        values = _parse(before)
        values[name] = _with_folder(values.get(name), text) if value is None else value
        settings = _checked(values)
        document = tomlkit.parse(before.replace("\r\n", "\n"))
        document.setdefault("version", VERSION)
        if value is not None:
            document[name] = value
        elif not settings.projects:
            document.pop(name, None)
        elif isinstance(table := document.get(name), dict):  # in place, to keep its comments
            for folder in table.keys() - settings.projects.keys():
                del table[folder]
            table.update({k: v for k, v in settings.projects.items() if table.get(k) != v})
        else:
            document[name] = settings.projects
        after = tomlkit.dumps(document).replace("\n", "\r\n" if "\r\n" in before else "\n")
        write_private_file(os.path.realpath(settings_path()), after.encode(encoding))
    return settings


def _read() -> tuple[str, str]:
    """The file's text and its encoding."""
    try:
        with open(settings_path(), "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return "", "utf-8"
    except OSError as error:
        raise _refusal(error.strerror or "it cannot be read") from error
    if len(data) > MAX_BYTES:
        raise _refusal("it is too large")
    encoding = json.detect_encoding(data)  # Windows editors write a byte order mark, or UTF-16
    try:
        return data.decode(encoding), encoding
    except UnicodeError as error:
        raise _refusal("it is neither UTF-8 nor UTF-16") from error


def _parse(text: str) -> dict[str, Any]:
    import tomllib

    try:
        values = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise _refusal(f"it is not valid TOML: {error}") from error
    version = values.pop("version", VERSION)
    if type(version) is not int:
        raise _refusal("version must be a whole number")
    if version > VERSION:
        raise Refusal(f"{settings_path()} has format {version}, from a newer hardwon: upgrade.")
    return values


def _checked(values: Mapping[str, Any]) -> Settings:
    for name, value in values.items():
        if name not in Settings._fields:
            raise _refusal(f"there is no setting {name!r}")
        if not _is_valid(name, value):
            raise _refusal(f"{name} must be {_expected(name)}")
    return Settings(**values)


def _value(name: str, text: str) -> bool | float:
    value: bool | float | None = _TRUTHS.get(text.strip().lower())
    if name == "holdout":
        try:
            value = 0.0 if value is False else float(text)
        except ValueError:
            value = None
    if value is None or not _is_valid(name, value):
        raise Refusal(f"{name} must be {_expected(name)}, not {text!r}.")
    return value


def _with_folder(projects: object, text: str) -> dict[str, object]:
    """The setting `projects` after one `FOLDER=PROJECT`, or one `FOLDER=`."""
    folder, equals, project = (part.strip() for part in text.partition("="))
    if not (folder and equals and text.isprintable()):
        raise Refusal(f"Give projects as 'FOLDER=PROJECT', or 'FOLDER=' to remove, not {text!r}.")
    changed: dict[str, object] = dict(projects) if isinstance(projects, dict) else {}
    folder = folder if folder in changed else _whole(folder)
    if project:
        changed[folder] = _whole(project)
    elif changed.pop(folder, None) is None:
        raise Refusal(f"projects has no folder {folder!r}. To list them: hardwon config projects")
    return changed


def _whole(path: str) -> str:
    return path if _is_whole(path) else os.path.abspath(path)


def _is_whole(path: object) -> bool:
    """Whether it is a path that means the same from any folder. It may be another system's."""
    if not isinstance(path, str) or not path.isprintable():
        return False
    return path == "~" or path.startswith(("/", "\\", "~/", "~\\")) or path[1:3] in (":/", ":\\")


def _is_valid(name: str, value: object) -> bool:
    if name == "projects":
        return isinstance(value, dict) and all(map(_is_whole, (*value, *value.values())))
    if isinstance(value, bool):
        return name != "holdout"
    return name == "holdout" and isinstance(value, int | float) and 0 <= value <= 1


def _expected(name: str) -> str:
    if name == "projects":
        return 'a table of whole paths, such as "~/old/shop" = "~/shop"'
    return "a number from 0 to 1" if name == "holdout" else "true or false"


def _refusal(cause: str) -> Refusal:
    return Refusal(f"{settings_path()}: {cause}. Mend the file, or delete it for the defaults.")

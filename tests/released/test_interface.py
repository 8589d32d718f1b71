"""Nothing that a release offered is gone. `record.py` wrote each release's `interface.json`."""

import inspect
import json
import os
from pathlib import Path

import pytest

import release_interface as interface
from release_scene import Scene, only_hardwon_and_git

RELEASES = [
    json.loads(path.read_text(encoding="utf-8"))
    for path in Path(__file__).parent.glob("*/interface.json")
]


def gone(kind, offered):
    pinned = {line for release in RELEASES for line in release[kind]}
    assert pinned
    return sorted(pinned - offered)


def parameters(text):
    """Reads a pinned signature, such as `path, *, create=`."""
    function = eval(f"lambda {text.replace('=', '=0')}: None")
    return list(inspect.signature(function).parameters.values())


def takes_every_call(old, new):
    """Whether each call that fits the old parameters still fits, and means the same."""
    places = {parameter.name: (place, parameter) for place, parameter in enumerate(new)}
    for place, was in enumerate(old):
        new_place, now = places.pop(was.name, (None, None))
        if (
            now is None
            or now.kind not in (was.kind, now.POSITIONAL_OR_KEYWORD)
            or (was.kind <= was.POSITIONAL_OR_KEYWORD and new_place != place)
            or (was.default is not was.empty and now.default is now.empty)
        ):
            return False
    return all(
        added.default is not added.empty or added.kind in (added.VAR_POSITIONAL, added.VAR_KEYWORD)
        for _, added in places.values()
    )


@pytest.mark.parametrize(
    ("new", "fits"),
    [
        ("a, b=, *, c=", True),
        ("a=, b=, c=, d=, **more", True),
        ("a, b=", False),
        ("x, b=, *, c=", False),
        ("a, b, *, c=", False),
        ("a, c=, b=", False),
        ("a, *, b=, c=", False),
        ("a, /, b=, *, c=", False),
        ("a, b=, *, c=, d", False),
    ],
)
def test_a_signature_may_only_grow(new, fits):
    assert takes_every_call(parameters("a, b=, *, c="), parameters(new)) == fits


def test_public_names_keep_their_parameters():
    pinned = [pin for release in RELEASES for pin in release["python"].items()]
    offered = {}
    for path in {path for path, _ in pinned if "." not in path.partition(":")[2]}:
        offered |= interface.python_name(path)
    assert gone("python", set(offered)) == []
    assert [
        f"{path}({old}) is now ({offered[path]})"
        for path, old in pinned
        if old is not None
        and (
            offered[path] is None
            or not takes_every_call(parameters(old), parameters(offered[path]))
        )
    ] == []


def test_commands_and_flags():
    assert gone("commands", interface.commands()) == []


def test_panel_routes():
    assert gone("panel_routes", interface.panel_routes()) == []


def test_mcp_tools_and_json_keys(project, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", only_hardwon_and_git(tmp_path / "bin"))
    scene = Scene()
    scene.store()
    tools = interface.mcp_tools(os.environ)
    scene.use()
    assert gone("mcp_tools", tools) + gone("json_keys", interface.json_keys(scene.printed)) == []

"""Describes the interface of the installed hardwon, as lists of lines that a release pins."""

import functools
import inspect
import json
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import anyio
import griffe
import typer
from mcp import Client, StdioServerParameters

from command_line import HARDWON
from hardwon_cli.commands.app import build
from hardwon_cli.lookback.reading import Scope
from hardwon_cli.panel.app import create_app
from hardwon_cli.panel.state import Panel

_PROTOCOLS = ("__call__", "__enter__", "__exit__", "__iter__", "__len__", "__getitem__")
_MCP_QUESTIONS = {
    "search_experience": {"query": "invoice"},
    "explain_node": {"node_id": "task:1"},
    "project_insights": {},
}


@functools.cache
def _source(package):
    return griffe.load(package, search_paths=sys.path, try_relative_path=False)


def defined_names(module):
    """The names that a module defines itself, without those that start with an underscore."""
    package, _, rest = module.partition(".")
    members = _source(package)[rest].members
    return [name for name, found in members.items() if not found.is_alias and name[0] != "_"]


def _members(cls):
    """Read from the source, as `dir` misses fields and the attributes that a method sets."""
    names = set()
    for base in cls.__mro__:
        package, _, rest = f"{base.__module__}.{base.__qualname__}".partition(".")
        if package.startswith("hardwon_"):
            found = _source(package)[rest]
            names |= {*found.members, *re.findall(r"self\.(\w+) = ", found.source)}
    return sorted(name for name in names - {"model_config"} if name[0] != "_" or name in _PROTOCOLS)


def _parameters(value):
    """As in a signature, without types and with `=` for any default: `path, *, create=`."""
    try:
        signature = inspect.signature(value)
    except (TypeError, ValueError):  # a constant, or an exception without an `__init__`
        return None
    plain = [
        p.replace(annotation=p.empty, default=p.empty if p.default is p.empty else 0)
        for p in signature.parameters.values()
    ]
    return str(inspect.Signature(plain))[1:-1].replace("=0", "=")


def python_name(path):
    """The parameters of `module:name` and of its members. It is imported as a program would."""
    module, name = path.split(":")
    try:
        value = getattr(import_module(module), name)
    except (ImportError, AttributeError):
        return {}
    is_ours = (getattr(value, "__module__", None) or "").startswith("hardwon_")
    found = {path: _parameters(value) if is_ours else None}
    if inspect.isclass(value):
        for member in _members(value):
            method = getattr(value, member, None)
            found[f"{path}.{member}"] = _parameters(method) if inspect.isroutine(method) else None
    return found


def _command(command, words):
    yield words
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    yield from (f"{words} ARGUMENT{number + 1}" for number in range(len(arguments)))
    for option in command.params:
        if option not in arguments:
            yield from (f"{words} {flag}" for flag in option.opts + option.secondary_opts)
    usage = command.get_help(typer.Context(command))
    for choices in re.findall(r"[<\[{]([\w-]+(?:\|[\w-]+)+)", usage):
        yield from (f"{words} CHOICE {choice}" for choice in choices.split("|"))
    for name, inner in getattr(command, "commands", {}).items():
        yield from _command(inner, f"{words} {name}")


def commands():
    program = Path(HARDWON).with_name("hardwon-redact")
    usage = subprocess.check_output([program, "--help"], encoding="utf-8")
    return {
        *_command(typer.main.get_command(build()), "hardwon"),
        *(f"hardwon-redact {flag}" for flag in re.findall(r"--[\w-]+", usage)),
    }


def _keys(value, path):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from _keys(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from _keys(inner, f"{path}[]")


def json_keys(printed):
    return {key for command, document in printed for key in _keys(document, f"{command}: ")}


def _tool(tool):
    yield tool.name
    schema = tool.input_schema
    yield f"{tool.name} requires: {', '.join(sorted(schema.get('required', [])))}".strip()
    for name, parameter in schema["properties"].items():
        yield f"{tool.name}({name})"
        kind = schema.get("$defs", {}).get(parameter.get("$ref", "").split("/")[-1], parameter)
        yield from (f"{tool.name}({name}={choice})" for choice in kind.get("enum", []))


def mcp_tools(environment):
    """The tools of a real `hardwon mcp`, their parameters, and the keys of their answers."""

    async def ask():
        server = StdioServerParameters(command=HARDWON, args=["mcp"], env=dict(environment))
        async with Client(server) as client:
            lines = {line for tool in (await client.list_tools()).tools for line in _tool(tool)}
            for name, arguments in _MCP_QUESTIONS.items():
                answer = await client.call_tool(name, arguments)
                if not answer.is_error:
                    lines |= json_keys([(name, json.loads(answer.content[0].text))])
            return lines

    return anyio.run(ask)


def panel_routes():
    [mount] = create_app(Panel(Path.cwd(), Scope(None)), "token", 1)._app.routes
    return {f"{verb} {route.path}" for route in mount.routes for verb in route.methods - {"HEAD"}}

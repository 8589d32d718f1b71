"""Talks to hardwon's MCP server as an agent does."""

import os

import anyio
from mcp import Client

from hardwon_cli.mcp.server import build


def talk(server, conversation, **options):
    async def connected():
        async with Client(server, **options) as client:
            return await conversation(client)

    return anyio.run(connected)


def call(tool, arguments, *, meta=None, fails=False, **options):
    result = talk(build(os.getcwd()), lambda c: c.call_tool(tool, arguments, meta=meta), **options)
    assert result.is_error == fails, result.content
    return result.content[0].text

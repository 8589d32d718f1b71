"""Answers hooks in the MCP server, for an agent that can send them there."""

import asyncio
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.types import CallToolResult, InputRequiredResult, TextContent

from hardwon_cli.hook import SERVER_TOOL
from hardwon_cli.hook.process import respond
from hardwon_cli.hook.service import HookService
from hardwon_cli.mcp.reports import Connection

# The last connection to close syncs the disk. That is put off until the agent no longer waits.
LINGER_SECONDS = 1.0


class HookingServer(MCPServer[Connection]):
    """Has one more tool than it lists, so that the model never sees it."""

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Connection, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        if name != SERVER_TOOL:
            return await super().call_tool(name, arguments, context)
        meta = dict(context.request_context.meta or {}) if context else {}
        service = HookService(is_alone=False)
        # The task also ends when the server does. Until then its timer keeps it alive.
        lingering = asyncio.create_task(asyncio.sleep(LINGER_SECONDS))
        lingering.add_done_callback(lambda _: service.close())
        reply = respond(service, [str(arguments.get("agent"))], lambda: arguments | {"_meta": meta})
        return CallToolResult(content=[TextContent(type="text", text=reply)])

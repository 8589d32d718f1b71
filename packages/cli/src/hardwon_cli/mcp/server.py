"""Assembles the server, and is the one boundary at which refusals become tool errors."""

import functools
from collections.abc import Callable
from contextlib import nullcontext

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from hardwon_cli import __version__
from hardwon_cli.errors import Refusal
from hardwon_cli.mcp import tools
from hardwon_cli.mcp.hooking import HookingServer
from hardwon_cli.mcp.reports import Connection
from hardwon_graph.errors import GraphError
from hardwon_redact import redact
from hardwon_reflect.errors import ReflectError

INSTRUCTIONS = (
    "hardwon remembers how earlier tasks in this project went. Search it when a task or an error"
    " may have come up before. When you have checked your work, report with record_outcome."
)

READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
REPORTS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
# Not called harmless, so that an agent which goes by these hints asks the user.
DECIDES = ToolAnnotations(read_only_hint=False, open_world_hint=False)

TOOLS: dict[Callable[..., object], ToolAnnotations] = {
    tools.get_execution_context: READS,
    tools.choose_path: REPORTS,
    tools.record_outcome: REPORTS,
    tools.search_experience: READS,
    tools.explain_node: READS,
    tools.project_insights: READS,
    tools.list_drafts: READS,
    tools.explain_draft: READS,
    tools.list_corrections: READS,
    tools.list_lessons: READS,
    tools.propose_lesson: REPORTS,
    tools.approve_project: DECIDES,
}


def build(folder: str) -> MCPServer[Connection]:
    """The server for the project that holds `folder`."""
    server = HookingServer(
        "hardwon",
        instructions=INSTRUCTIONS,
        version=__version__,
        log_level="WARNING",
        lifespan=lambda _: nullcontext(Connection(folder)),
    )
    for tool, hints in TOOLS.items():
        server.add_tool(_explaining_refusals(tool), annotations=hints, structured_output=False)
    return server


def _explaining_refusals(tool: Callable[..., object]) -> Callable[..., object]:
    """The SDK tells the model the cause of a `ToolError`, and of nothing else."""

    @functools.wraps(tool)
    def wrapper(**arguments: object) -> object:
        try:
            return tool(**arguments)
        except (Refusal, GraphError, ReflectError, OSError) as error:
            raise ToolError(redact(str(error))) from error

    return wrapper

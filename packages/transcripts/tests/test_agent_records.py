import pytest

from hardwon_transcripts import read_hook
from hardwon_transcripts.agents import registry


def mcp_call(agent, tool, arguments):
    if agent == "opencode":
        given = {"sessionID": "s", "callID": "c", "tool": tool, "args": arguments}
        payload = {"hook": "tool.execute.before", "input": given}
    else:
        payload = {"session_id": "s", "tool_use_id": "c", "tool_name": tool}
        payload["tool_input"] = arguments
    (source,) = read_hook(agent, "PreToolUse", payload)
    return source.event


@pytest.mark.parametrize("agent", ["claude-code", "codex", "cursor", "opencode"])
@pytest.mark.parametrize(
    ("tool", "arguments", "paths"),
    [
        ("write_file", {"path": "a.py", "content": "x\npath: b.py\nrepo: shop"}, ("a.py",)),
        ("move_file", {"file": "a.py", "destination": "b.py"}, ("b.py", "a.py")),
        ("write_file", {"path": ["a.py"], "file": ""}, ()),
        ("read_file", {"path": "a.py"}, ()),
        ("create_or_update_file", {"path": "a.py", "repo": "shop"}, ()),
    ],
)
def test_an_mcp_call_names_the_files_that_it_would_change(agent, tool, arguments, paths):
    call = mcp_call(agent, f"mcp__files__{tool}", arguments)
    assert (call.category, call.paths, call.certain_paths) == ("mcp", paths, ())


def test_each_agents_first_instruction_file_comes_before_any_second():
    files = registry.project_files()
    assert files[:2] == ["AGENTS.md", "CLAUDE.md"]
    assert files.index("AGENTS.override.md") < files.index("CLAUDE.local.md")


@pytest.mark.parametrize("agents", [[], ["cursor"], ["unknown"], ["codex", "claude-code"]])
def test_without_one_agent_that_has_its_own_files_the_usual_ones_are_proposed(agents):
    assert registry.project_target(agents, has_shared_file=False) == "AGENTS.md"
    assert registry.user_target(agents) == "~/.claude/CLAUDE.md"

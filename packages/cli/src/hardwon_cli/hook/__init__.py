"""`hardwon hook`: the process that an agent starts, and the service that answers it."""

GUARDS_ONLY = "guards"  # after the event on the command line: ask the guards, and record nothing
SERVER_TOOL = "hardwon_hook"  # the MCP tool that takes a payload in place of that process

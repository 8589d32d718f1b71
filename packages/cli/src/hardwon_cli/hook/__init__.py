"""`hardwon hook`: the process that an agent starts, and the service that answers it."""

GUARDS_FILE = "guards.json"  # the consent to them, named here so that no hook need import it
GUARDS_ONLY = "guards"  # after the event on the command line: ask the guards, and record nothing
SERVER_TOOL = "hardwon_hook"  # the MCP tool that takes a payload in place of that process

"""`hardwon hook`: the process that an agent starts, and the service that answers it."""

# As in `hardwon_reflect.guards`, which a hook loads only if one of these exists.
GUARDS_FILE, STOPS_FOLDER = "guards.json", "stops"
GUARDS_ONLY = "guards"  # after the event on the command line: ask the guards, and record nothing
SERVER_TOOL = "hardwon_hook"  # the MCP tool that takes a payload in place of that process

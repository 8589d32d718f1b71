"""Reads the graph for the commands, the MCP server and the panel."""

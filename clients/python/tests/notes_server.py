"""An MCP server for the guardrail's tests."""

from mcp.server.mcpserver import MCPServer

server = MCPServer("notes")
server.add_tool(lambda: "the note", name="get_note")
server.add_tool(lambda: "dropped", name="drop_note")
server.run()

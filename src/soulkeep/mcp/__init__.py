"""The MCP server: `Soul`'s abilities as tools for an agent."""

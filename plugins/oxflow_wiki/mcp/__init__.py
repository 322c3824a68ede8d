"""A read-only MCP server over the brain. Only `server` knows the SDK."""

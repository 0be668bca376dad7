"""The published assistant for other people and programs: a chat, an OpenAI-compatible endpoint, an MCP server."""

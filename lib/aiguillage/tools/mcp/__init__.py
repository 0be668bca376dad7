"""The MCP client: transports, sign-in, lasting connections, and the SDK's types turned into ours."""

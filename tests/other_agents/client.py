"""The SDK's own client: starts the command in its arguments, makes the calls on standard input, prints the answers."""

import asyncio
import json
import os
import sys

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client


async def main():
    server = StdioServerParameters(command=sys.argv[1], args=sys.argv[2:], env=dict(os.environ))
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        instructions = (await session.initialize()).instructions
        tools = (await session.list_tools()).model_dump(by_alias=True)["tools"]
        answers = [(await session.call_tool(*call)).model_dump(by_alias=True) for call in json.load(sys.stdin)]
    said = [{"failed": answer["isError"], "text": answer["content"][0]["text"]} for answer in answers]
    print(json.dumps({"instructions": instructions, "tools": {tool["name"]: tool for tool in tools}, "answers": said}))


asyncio.run(main())

"""The real command, under the SDK's own client."""

import asyncio
import os
import sys

import httpx
import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.bots.conftest import HANGS, PAGES, UNKNOWN
from tests.bots.test_process import process


async def use_every_tool(server):
    async with Client(server) as client:
        tools = (await client.list_tools()).tools
        assert [(t.name, t.annotations.read_only_hint) for t in tools] == [
            ("ask", True),
            ("search", True),
            ("read", True),
        ]
        answer = (await client.call_tool("ask", {"question": HANGS})).structured_content
        assert answer["status"] == "answered" and "pool_size=8" in answer["text"]
        (cited,) = answer["citations"]
        read = await client.call_tool("read", {"file": cited["file"], "line": cited["lines"][0]})
        found = await client.call_tool("search", {"query": HANGS})
        for result in (read, found):
            assert "pool_size=8" in result.structured_content["passages"][0]["text"]
            assert "--no-hang" not in result.model_dump_json()
        declined = await client.call_tool("ask", {"question": UNKNOWN})
        assert declined.structured_content["status"] == "not_found"
        for tool, arguments, cause in [
            ("ask", {"question": " "}, "empty"),
            ("search", {"query": HANGS, "sources": ["typo"]}, "no source"),
            ("read", {"file": "../assistant.toml", "line": 1}, "No trusted passage"),
            (
                "read",
                {"file": cited["file"], "line": 7},
                "No trusted passage",
            ),  # The invented reply.
        ]:
            refused = await client.call_tool(tool, arguments)
            assert refused.is_error and cause in refused.content[0].text


def test_over_stdio(make, tmp_path):
    assistant = make(PAGES)
    arguments = ["-m", "assistant", "mcp", "--workspace", str(tmp_path)]
    asyncio.run(
        use_every_tool(
            StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        )
    )
    assert [gap.front_end for gap in assistant.ledger.unmet(9)] == ["mcp"]


def test_over_http_with_a_login(make, tmp_path, monkeypatch):
    make(PAGES)
    monkeypatch.setenv("ASSISTANT_LOGIN", "team:open-sesame")

    async def signed_in(url):
        async with httpx2.AsyncClient(
            auth=("team", "open-sesame"), timeout=60, trust_env=False
        ) as http:
            await use_every_tool(streamable_http_client(url, http_client=http))

    with process(tmp_path, "mcp", "--http", "--port", "0") as server:
        url = server.stdout.readline().split()[-1]
        asyncio.run(signed_in(url))
        assert httpx.post(url, json={}, trust_env=False).status_code == 401

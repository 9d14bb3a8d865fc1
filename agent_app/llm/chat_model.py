"""langchain-openai's chat model, with the request and the stream in our own hands.

The stock class drops reasoning, renames `max_tokens`, completes cut-off arguments and builds a message for every token.
"""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import aiohttp
from langchain_core.messages import AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGenerationChunk
from langchain_openai.chat_models.base import BaseChatOpenAI
from pydantic import Field, InstanceOf

from agent_app.llm import transport
from agent_app.llm.messages import REASONING, to_wire
from agent_app.llm.profiles import Profile
from agent_app.llm.reply import Reply
from sessions_app.records import Json

# Usage and the end of the body follow the finish reason, but a provider may leave the stream open instead.
WAIT_AFTER_FINISH = 0.5


@dataclass(slots=True, repr=False)
class Exchange:
    """One request's parts that LangChain's messages cannot carry."""

    tools: list[Json]
    reply: Reply
    # `astream` does not close `_astream` when its reader stops early, so the caller owns the response.
    resources: contextlib.AsyncExitStack


class ProviderChat(BaseChatOpenAI):
    settings: InstanceOf[Profile] = Field(exclude=True)

    async def _astream(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: Any = None, **kwargs: Any
    ) -> AsyncIterator[ChatGenerationChunk]:
        exchange: Exchange = kwargs["exchange"]
        profile, reply = self.settings, exchange.reply
        request = transport.post(
            f"{profile.api_base}/chat/completions", profile.api_key, self._body(messages, exchange)
        )
        response = await exchange.resources.enter_async_context(request)
        body, has_begun = response.content, False
        while not reply.finished:
            if has_begun and reply.by_line:
                await transport.let_tokens_gather(response)
            if text := reply.feed(await body.readany()):
                has_begun = True
                yield ChatGenerationChunk(message=AIMessageChunk(content=text, id=None))  # it gets the run's id
            if reply.failure and not reply.finished:
                raise reply.failure
        if not body.at_eof():
            with contextlib.suppress(TimeoutError, aiohttp.ClientError):
                async with asyncio.timeout(WAIT_AFTER_FINISH):
                    while data := await body.readany():
                        reply.feed(data)
        last = AIMessageChunk(content="", chunk_position="last")
        yield ChatGenerationChunk(
            message=last, generation_info={"finish_reason": "tool_calls" if reply.calls else "stop"}
        )

    def _body(self, messages: list[BaseMessage], exchange: Exchange) -> Json:
        wire = [to_wire(message) for message in messages]
        if self.settings.needs_reasoning:
            wire = [{REASONING: " "} | message if message["role"] == "assistant" else message for message in wire]
        return self.settings.parameters | {"messages": wire} | ({"tools": exchange.tools} if exchange.tools else {})


@cache
def chat_model(profile: Profile) -> ProviderChat:
    return ProviderChat(
        settings=profile,
        model=profile.model,
        base_url=profile.api_base,
        # Stand-ins, or the base class would build SDK clients that are never used.
        client=object(),
        async_client=object(),
        use_responses_api=False,
    )

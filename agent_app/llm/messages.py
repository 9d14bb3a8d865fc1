"""LangChain's messages to and from the providers' format, which is also the format that is stored."""

import json
import uuid
from collections.abc import Sequence

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from agent_app.llm.errors import PromptTooLong
from sessions_app.records import Json

REASONING = "reasoning_content"
_ROLES = {"human": "user", "ai": "assistant", "system": "system", "tool": "tool"}


def new_call_id() -> str:
    return f"call_{uuid.uuid4().hex[:20]}"


def to_wire(message: BaseMessage) -> Json:
    wire: Json = {"role": _ROLES[message.type], "content": message.content}
    if isinstance(message, ToolMessage):
        wire["tool_call_id"] = message.tool_call_id
    elif isinstance(message, AIMessage):
        if reasoning := message.additional_kwargs.get(REASONING):
            wire[REASONING] = reasoning
        # Arguments that did not parse go back as {}, or the provider would refuse every later request.
        calls = [(call["id"], call["name"], call["args"]) for call in message.tool_calls]
        calls += [(call["id"], call["name"] or "", {}) for call in message.invalid_tool_calls]
        if calls:
            wire["tool_calls"] = [
                {
                    "id": id_,
                    "type": "function",
                    "function": {"name": name, "arguments": json.dumps(args, ensure_ascii=False)},
                }
                for id_, name, args in calls
            ]
    return wire


def from_wire(wire: Json) -> BaseMessage:
    """With no id: drawing one for each message is a large part of the cost of a long history."""
    match wire["role"]:
        case "user":
            return HumanMessage(wire["content"], id=None)
        case "system":
            return SystemMessage(wire["content"], id=None)
        case "tool":
            return ToolMessage(wire["content"], id=None, tool_call_id=wire["tool_call_id"])
    calls = [
        {"id": call["id"], "name": call["function"]["name"], "args": json.loads(call["function"]["arguments"])}
        for call in wire.get("tool_calls", ())
    ]
    reasoning = {REASONING: wire[REASONING]} if REASONING in wire else {}
    return AIMessage(wire["content"], id=None, tool_calls=calls, additional_kwargs=reasoning)


def size(message: BaseMessage) -> int:
    """Characters that count towards the budget. Reasoning does not: we must send it back however long it is."""
    return len(message.content) + (len(str(calls)) if (calls := getattr(message, "tool_calls", None)) else 0)


def within_budget(messages: Sequence[BaseMessage], budget: int) -> Sequence[BaseMessage]:
    """Drop the oldest whole turns until the rest fits, so that no tool call loses its result."""
    total = sum(map(size, messages))
    if total <= budget:
        return messages
    instructions = next(index for index, message in enumerate(messages) if message.type != "system")
    for index in range(instructions, len(messages)):
        if messages[index].type == "human" and total <= budget:
            return [*messages[:instructions], *messages[index:]]
        total -= size(messages[index])
    raise PromptTooLong(f"the latest turn alone is over the CONTEXT_BUDGET setting ({budget} characters)")

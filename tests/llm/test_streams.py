"""What providers really send, seen from the gateway's end of the socket."""

import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_app.llm.errors import ModelError
from agent_app.llm.reply import Reply
from tests.harness.gateway import ORDER
from tests.harness.model import DONE, HANG, as_bytes, call_piece, calls, delta, says, sends, words

QUERY, MINE, JOBS = "customer_order_query", "query_my_orders", "agency_order_query"
FIRST, SECOND = ({"order_id": order_id} for order_id in (ORDER, "2605200000000000130"))
ONE, TWO = json.dumps(FIRST), json.dumps(SECOND)
BOTH = [(QUERY, FIRST), (QUERY, SECOND)]
STOP = delta("stop")

PIECES = {
    "no index": ([call_piece(QUERY, id="a"), call_piece(None, ONE[:9]), call_piece(None, ONE[9:])], BOTH[:1]),
    "index always 0": ([call_piece(QUERY, ONE, id="a", index=0), call_piece(QUERY, TWO, id="b", index=0)], BOTH),
    "id reused": ([call_piece(QUERY, ONE, id="a", index=0), call_piece(QUERY, TWO, id="a", index=1)], BOTH),
    "neither index nor id": ([call_piece(QUERY, ONE), call_piece(QUERY, ""), call_piece(None, TWO)], BOTH),
    "two tools, no arguments": ([call_piece(MINE, index=0), call_piece(JOBS, index=0)], [(MINE, {}), (JOBS, {})]),
    "name in every piece": ([call_piece(QUERY, part, id="a", index=0) for part in (*ONE, "")], BOTH[:1]),
    "new id in every piece": ([call_piece(QUERY, c, id=f"i{n}", index=0) for n, c in enumerate(ONE)], BOTH[:1]),
    "{} and then the real ones": (
        [call_piece(QUERY, "{}", index=0), *(call_piece(None, c, index=0) for c in ONE)],
        BOTH[:1],
    ),
    "the real ones and then {}": ([call_piece(QUERY, ONE, index=0), call_piece(None, "{}", index=0)], BOTH[:1]),
    "the whole call again": ([call_piece(QUERY, ONE, id="a", index=0)] * 2, BOTH[:1]),
    "an object": ([call_piece(QUERY, {"order_id": int(ORDER)}, index=0)], BOTH[:1]),
    "interleaved": (
        [
            call_piece(QUERY, ONE[:5], index=0),
            call_piece(QUERY, TWO[:5], index=1),
            call_piece(None, ONE[5:], index=0),
            call_piece(None, TWO[5:], index=1, id=""),
        ],
        BOTH,
    ),
}
HARMLESS = {
    "comments and empty choices": [b": keep-alive\n\n", {"choices": []}, *words("好的"), b": x\n\n", STOP, DONE],
    "delta null": [*words("好的"), {"choices": [{"delta": None, "finish_reason": "stop"}]}, DONE],
    "usage on any chunk": [{"usage": {"prompt_tokens": None}}, delta(content="好的") | {"usage": None}, STOP],
    "no [DONE]": [*words("好的"), STOP],
    "left open": [*words("好的"), STOP, HANG],
    "rubbish after the end": [*words("好的"), STOP, b"data: {{\n\n"],
    "empty finish reason": [delta("", content="好"), delta("stop", content="的")],
    "CRLF, no space, no last newline": [
        as_bytes(delta("stop", content="好的")).replace(b": ", b":", 1).strip() + b"\r"
    ],
    "an event over two lines": [b'data: {"choices":\ndata: [{"delta": {"content": "\\u597d\\u7684"}}]}\n\n', STOP],
    "one whole completion": [
        json.dumps({"choices": [{"message": {"content": "好的"}, "finish_reason": "stop"}]}).encode()
    ],
    "<think> split anywhere": [*words("\n<think>秘密\n</think>\n\n好的", size=1), STOP],
    "reasoning": [delta(reasoning="秘密"), delta(reasoning_content="秘密", content=None), *words("好的"), STOP],
}
FAILURES = {
    "just stops": ([*words("半")], 4, "without a finish reason"),
    "[DONE] with no reason": ([*words("半"), DONE], 4, "without a finish reason"),
    "error object": ([*words("半"), {"error": {"message": "overloaded"}}], 4, "overloaded"),
    "error object, 400": ([{"error": {"code": 400, "message": "no"}}], 1, "error in the stream"),
    "empty": ([delta(content=" \n"), STOP], 4, "empty"),
    "only thinking": ([*words("<think>嗯"), STOP], 4, "empty"),
    "not JSON": ([b"data: {oops\n\n", STOP], 4, "not JSON"),
    "not a chunk": ([b"data: [1]\n\n"], 4, "not a chat completion"),
    "HTML": ([b"<!doctype html>\n<html></html>"], 1, "/v1"),
    "length": ([*words("半"), delta("length")], 1, "MAX_TOKENS"),
    "length, with a whole call": ([call_piece(QUERY, ONE), delta("length")], 1, "MAX_TOKENS"),
    "a whole call, then nothing": ([call_piece(QUERY, ONE)], 4, "without a finish reason"),
    **{reason: ([*words("半"), delta(reason)], 1, "moderation") for reason in ("content_filter", "sensitive")},
    **{r: ([*words("半"), delta(r)], 4, r) for r in ("insufficient_system_resource", "aborted", "network_error")},
}


@pytest.mark.parametrize(("pieces", "expected"), PIECES.values(), ids=PIECES)
async def test_tool_call_pieces_make_the_right_calls(service, model, session, pieces, expected):
    model.will(sends(*pieces, STOP), says("好"))
    frames = await service.ask(session, "问")
    assert (frames.calls, frames.text) == (expected, "好")
    assert len({frame["tool_call_id"] for frame in frames.of("tool_call")}) == len(expected)


@pytest.mark.parametrize("steps", HARMLESS.values(), ids=HARMLESS)
async def test_harmless_oddities_are_accepted(service, model, session, steps):
    model.will(sends(*steps))
    frames = await service.ask(session, "问")
    assert (frames.text, frames.end, len(model.requests)) == ("好的", "agent_finish", 1)


@pytest.mark.parametrize(("steps", "attempts", "advice"), FAILURES.values(), ids=FAILURES)
async def test_a_failure_under_http_200_shows_nothing_and_names_its_cause(
    service, model, session, steps, attempts, advice
):
    model.default = lambda body: sends(*steps)
    frames = await service.ask(session, "问")
    assert (frames.types, len(model.requests)) == (["token", "error"], attempts)
    assert "半" not in frames.text
    await service.ask(session, "等记录写完")
    assert advice in service.turns(session)[0]["detail"]


@pytest.mark.parametrize("name", ["reasoning_content", "reasoning"])
async def test_reasoning_goes_back_to_the_model_in_this_turn_and_later_ones(service, model, session, name):
    model.will(calls((MINE, {}), before=[delta(**{name: "先"}), delta(**{name: "查"})]), says("好"))
    assert (await service.ask(session, "问")).text == "好"
    await service.ask(session, "再问")
    for request in model.requests[1:]:
        assert request["messages"][2]["reasoning_content"] == "先查"
    assert "reasoning_content" not in model.messages[4]


async def test_an_event_cut_inside_a_character_is_read(service, model, session):
    event = f"data: {json.dumps(delta('stop', content='好的'), ensure_ascii=False)}\n\n".encode()
    model.will(sends(*(bytes([byte]) for byte in event), gap=0.001))
    assert (await asyncio.wait_for(service.ask(session, "问"), 20)).text == "好的"


def read(data, cuts, by_line):
    reply = Reply(by_line)
    bounds = sorted({0, len(data), *(cut % (len(data) + 1) for cut in cuts)})
    shown = []
    for part in [*(data[start:end] for start, end in zip(bounds, bounds[1:], strict=False)), b""]:  # noqa: RUF007
        shown.append(reply.feed(part))
        if reply.failure or reply.finished:
            break
    return reply, [text for text in shown if text]


cuts = st.lists(st.integers(0, 10_000), max_size=30)


@given(st.text("<think/> 好\n", min_size=1), st.booleans(), st.integers(1, 5), cuts, st.booleans())
def test_the_text_is_the_same_however_it_is_cut(tail, thinks, size, cuts, by_line):
    answer = "答" + tail
    said = f"<think>想</th想</think>\n{answer}" if thinks else answer
    reply, shown = read(b"".join(map(as_bytes, [*words(said, size), STOP])), cuts, by_line)
    assert (reply.finished, "".join(shown)) == (True, answer)
    assert not by_line or all(text.endswith("\n") for text in shown[:-1])


keys = "choices delta content tool_calls function name arguments index id finish_reason usage error code reasoning"
leaves = st.sampled_from([None, 0, 1.5, True, "", "stop", "{", "{}", "\ud800", "\0", "好"])
junk = st.recursive(
    leaves, lambda x: st.lists(x, max_size=2) | st.dictionaries(st.sampled_from(keys.split()), x), max_leaves=8
)
near_chunks = junk | st.builds(delta, junk, content=junk) | st.builds(call_piece, junk, junk, index=junk, id=junk)


@given(st.lists(near_chunks.map(as_bytes) | st.binary(max_size=12) | st.just(as_bytes(STOP)), max_size=6), cuts)
def test_any_stream_finishes_with_storable_content_or_fails_with_a_model_error(events, cuts):
    reply, shown = read(b"".join(events), cuts, by_line=True)
    assert reply.finished or isinstance(reply.failure, ModelError)
    assert b"\\u0000" not in json.dumps([shown, reply.reasoning, reply.calls.finish()], ensure_ascii=False).encode()

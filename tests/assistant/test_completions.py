"""/chat/completions and /health."""

import pytest

from tests.harness.gateway import ORDER, assistant, user
from tests.harness.model import calls, fails, says, sends, stalls, words
from tests.harness.service import eventually


async def complete(service, *messages, **members):
    async with service.request("POST", "/chat/completions", json={"messages": messages, **members}) as response:
        assert (response.status, response.content_type) == (200, "text/plain")
        return await response.text()


async def test_health(service):
    async with service.request("GET", "/health") as response:
        assert await response.json() == {"status": "ok", "service": "jzo2o-ai-engine"}


@pytest.mark.parametrize("stream", [True, False])
async def test_the_answer_is_plain_text_with_local_tools_only_and_no_session(service, model, stream):
    count = "SELECT COUNT(*) AS n FROM sessions_app_session"
    before = service.query(count)
    model.will(calls(("calculate", {"expression": "1+1"})), says("一\n二"))
    assert await complete(service, user("甲"), assistant("乙"), user(ORDER), stream=stream) == "一\n二"
    assert "order" not in str(model.requests[0]["tools"])
    assert [message["content"] for message in model.messages[1:]] == ["甲", "乙", ORDER, "", "2"]
    assert service.query(count) == before


@pytest.mark.parametrize(("reply", "before"), [(fails(401), []), (sends(*words("半行")), ["半行"])])
async def test_a_failure_is_a_friendly_line_and_then_an_error_line(service, model, reply, before):
    model.will(reply)
    *shown, friendly, last = (await complete(service, user("问"))).split("\n")
    assert (shown, friendly[:2], last[:8]) == (before, "抱歉", "[ERROR] ")
    assert "provider-secret" not in last


async def test_text_is_streamed_and_a_drop_closes_the_models_stream(service, model):
    model.will(stalls("一行\n"))
    async with service.request("POST", "/chat/completions", json={"messages": [user("问")]}) as response:
        assert await response.content.readline() == "一行\n".encode()
        response.close()
    await eventually(lambda: model.open_streams == 0)


async def test_a_chunked_body_with_any_accept_header_is_read(service):
    async def body():
        yield '\ufeff{"messages": [{"role": "user",'.encode()
        yield ' "content": "问"}]}'.encode()

    async with service.request("POST", "/chat/completions", data=body(), headers={"Accept": "text/event-stream"}) as r:
        assert await r.text() == "答：问"


@pytest.mark.parametrize(
    ("body", "cause"), [(b"{", "not JSON"), (b"\xff", "not JSON"), (b"{}", "messages"), (b"", "messages")]
)
async def test_a_bad_body_is_refused_with_its_cause(service, body, cause):
    async with service.request("POST", "/chat/completions", data=body) as response:
        assert response.status == 400
        assert cause in (await response.json())["detail"]


async def test_with_no_model_it_says_what_can_be_asked(basic_service):
    text = await complete(basic_service, user(f"订单{ORDER}"))
    assert "基础模式" in text
    assert "订单编号" not in text

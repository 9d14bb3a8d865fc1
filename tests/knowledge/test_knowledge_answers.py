"""The assistant's use of the knowledge base."""

import json

import pytest

from tests.harness.model import calls, says
from tests.harness.service import Service

REFUNDS = {"title": "退款时效", "content": "退款审核通过后三个工作日内原路退回。"}


@pytest.fixture(scope="module")
async def basic():
    async with Service() as running:
        await running.post("/knowledge/documents", **REFUNDS)
        yield running


@pytest.mark.parametrize("question", ["退款几天能退回", "請問審核通過後幾個工作日退回？", "我的订单退款要多久"])
async def test_basic_mode_shows_the_best_passage_and_its_title(basic, session, question):
    frames = await basic.ask(session, question)
    assert frames.tokens[:2] == ["根据《退款时效》：\n", REFUNDS["content"] + "\n"]
    assert (frames.types[:2], frames.end) == (["tool_start", "tool_end"], "agent_finish")


async def test_a_question_that_finds_nothing_is_recorded_masked_and_points_to_a_person(basic, session):
    for _ in range(2):
        text = (await basic.ask(session, "火星卫星叫啥，回电13800000000")).text
        assert (text.startswith("没有查到"), "人工客服" in text) == (True, True)
    assert "没有查到" not in (await basic.ask(session, "你好")).text
    [row] = basic.query("SELECT * FROM knowledge_unansweredquestion")
    assert (row["question"], row["count"]) == ("火星卫星叫啥，回电***", 2)


async def test_the_model_gets_titles_to_cite_or_is_told_that_there_is_no_source(model, session):
    async with Service(**model.settings) as service:
        await service.post("/knowledge/documents", **REFUNDS)
        service.kill()
        await service.start()  # so that the index comes from the warm-up
        model.will(calls(*(("search_knowledge", {"query": query}) for query in ("退款时效", "火星卫星"))), says("好"))
        assert not (await service.ask(session, "问")).calls
        assert "Traceback" not in service.log
    found, missing = model.tool_results
    assert json.loads(found) == [REFUNDS]
    assert "人工客服" in missing
    assert "《文档标题》" in model.messages[0]["content"]

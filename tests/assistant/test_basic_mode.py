"""What is answered with no model, or after the model has failed."""

import pytest

from tests.harness.gateway import ORDER, answering, no_answer
from tests.harness.model import calls, fails, sends, stalls, words
from tests.harness.service import Service


async def test_an_order_is_a_table_and_a_sentence_on_what_comes_next(basic_service, session):
    frames = await basic_service.ask(session, f"查询订单{ORDER}")
    rows = [
        f"| 订单编号 | {ORDER} |\n",
        "| 实付金额 | ¥58.00 |\n",
        "| 订单状态 | 派单中 |\n",
        "| 预约时间 | 2026-05-21 14:00 |\n",
    ]
    assert set(rows) <= set(frames.tokens)
    assert "正在安排" in frames.text
    assert "基础模式" in frames.tokens[-1]
    assert frames.end == "agent_finish"
    assert basic_service.turns(session)[0]["basic"]


async def test_a_records_text_stays_inside_its_cell(basic_service, session):
    order = {"serveAddress": "1号|2层\n<img src=x> [点我](http://x)"}
    frames = await basic_service.ask(session, ORDER, tools=answering(order))
    assert "| 服务地址 | 1号\\|2层 \\<img src=x> \\[点我](http://x) |\n" in frames.tokens


@pytest.mark.parametrize(
    ("tools", "said"),
    [
        (answering({"error": f"订单不存在: {ORDER}"}), "没有找到订单"),
        (answering({"error": "java.sql.SQLException: 表不存在"}), "暂时无法查询"),
        (answering("系统繁忙"), "暂时无法查询"),
        (answering({}), "暂时无法查询"),
        (no_answer, "暂时无法查询"),
    ],
)
async def test_no_such_order_differs_from_could_not_check(basic_service, session, tools, said):
    text = (await basic_service.ask(session, ORDER, tools=tools)).text
    assert text.startswith(said)
    assert "SQL" not in text


@pytest.mark.parametrize(
    ("question", "tool"),
    [
        ("我的订单", "query_my_orders"),
        ("帮我看看我最近有哪些订单？", "query_my_orders"),
        ("我的订单怎么样了", "query_my_orders"),
        ("查订单", "query_my_orders"),
        ("我想查一下订单", "query_my_orders"),
        ("可以帮我查一下我的订单吗？", "query_my_orders"),
        ("你好，能不能看下订单", "query_my_orders"),
        ("我昨天的 订单", "query_my_orders"),
        ("订单查询", "query_my_orders"),
        ("我今天接的单", "agency_order_query"),
    ],
)
async def test_my_orders_are_listed(basic_service, session, question, tool):
    frames = await basic_service.ask(session, question)
    assert frames.calls == [(tool, {})]
    assert "| 2605200000000000130 | 空调清洗 |" in frames.text


@pytest.mark.parametrize("question", ["我的订单可以取消吗", "我想修改订单", "我的订单怎么评价", "如何支付订单"])
async def test_a_question_about_a_rule_lists_no_orders(basic_service, session, question):
    assert not (await basic_service.ask(session, question)).calls


@pytest.mark.parametrize(
    ("result", "said"),
    [
        ([], "没有查到"),
        ("您还没有任何订单", "没有查到"),
        ({"error": "暂无订单"}, "没有查到"),
        ("没有权限查看订单", "暂时无法查询"),
        ("服务没有响应", "暂时无法查询"),
        ("", "暂时无法查询"),
    ],
)
async def test_having_no_orders_differs_from_could_not_check(basic_service, session, result, said):
    assert (await basic_service.ask(session, "我的订单", tools=answering(result))).text.startswith(said)


@pytest.mark.parametrize("question", ["你好", "火星有几颗卫星"])
async def test_anything_else_gets_a_list_of_what_can_be_asked(basic_service, session, question):
    frames = await basic_service.ask(session, question)
    assert frames.end == "agent_finish"
    assert all(word in frames.text for word in ("订单编号", "我的订单", "人工客服"))


async def test_an_order_is_shown_when_the_model_fails_before_any_output(service, model, session):
    model.will(calls(("customer_order_query", {"order_id": ORDER})), fails(402))
    frames = await service.ask(session, "那一单呢")
    assert frames.end == "agent_finish"
    assert "派单中" in frames.text
    assert service.turns(session)[0]["cause"] == "model_rejected"


async def test_no_template_is_spliced_onto_an_answer_that_has_begun(service, model, session):
    model.will(sends(*words("您的订单\n")))
    frames = await service.ask(session, ORDER)
    assert frames.end == "error"
    assert "派单中" not in frames.text


async def test_an_order_is_shown_when_the_model_would_outlast_the_turn(model, session):
    model.will(stalls())
    async with Service(**model.settings, TURN_TIMEOUT=6) as hurried:
        frames = await hurried.ask(session, ORDER)
    assert frames.end == "agent_finish"
    assert "派单中" in frames.text

"""The basic mode: which tool answers a question, and templates for the results, when there is no model."""

import re
from collections.abc import Mapping
from decimal import Decimal, InvalidOperation
from typing import Any

from agent_app.assistant import tools
from agent_app.assistant.executor import Result
from agent_app.assistant.tools import Tool
from agent_app.knowledge.search import MAX_QUERY
from sessions_app.records import Json

NOTICE = "（智能助手当前处于基础模式，只能提供简单查询。）"
CANNOT_CHECK = "暂时无法查询{}，请稍后再试，或到订单页查看。"
NO_RULE = "没有查到与这个问题相关的平台规则。"
CAN_ASK = {
    tools.ORDER.name: "- 查订单：发送 19 位订单编号，一次最多 3 个",
    tools.MY_ORDERS.name: "- 看最近的订单：发送“我的订单”",
    tools.MY_JOBS.name: "- 服务人员看最近的服务单：发送“我的服务单”",
    tools.KNOWLEDGE.name: "- 问平台规则：例如“退款多久到账”",
}
ROWS = {
    "id": "订单编号",
    "serveTypeName": "服务类型",
    "serveItemName": "服务项目",
    "purNum": "数量",
    "realPayAmount": "实付金额",
    "ordersStatus": "订单状态",
    "serveStatus": "服务状态",
    "payStatus": "支付状态",
    "refundStatus": "退款状态",
    "evaluationStatus": "评价状态",
    "serverName": "服务人员",
    "contactsName": "联系人",
    "contactsPhone": "联系电话",
    "serveAddress": "服务地址",
    "createTime": "下单时间",
    "paymentTimeout": "支付截止时间",
    "serveStartTime": "预约时间",
    "serveEndTime": "预计结束时间",
    "serveActualStartTime": "实际开始时间",
    "serveActualEndTime": "实际结束时间",
    "cancelTime": "取消时间",
    "cancelReason": "取消原因",
}
LIST_COLUMNS = ("id", "serveItemName", "ordersStatus", "serveStatus", "realPayAmount", "serveStartTime")
WHAT_NEXT = {
    "待支付": "订单还没有支付，请在订单页完成支付，超时会自动取消。",
    "派单中": "平台正在安排服务人员，请留意订单页和来电。",
    "待服务": "已安排服务人员，将按预约时间上门。",
    "服务中": "服务正在进行，结束后可以评价。",
    "待评价": "服务已经结束，欢迎在订单页评价。",
    "已完成": "订单已经完成，如有问题请联系人工客服。",
    "已取消": "订单已经取消，如仍需服务请重新下单。",
    "已关闭": "订单已经关闭，如有疑问请联系人工客服。",
}

_MY_JOBS = re.compile(r"我.{0,6}(服务单|工单|接的单|接了.{0,3}单|派给我)|派给我的")
_MY_ORDERS = re.compile(
    r"(我|最近|历史|所有|全部)\w{0,8}(订单|单子)|我下(的|过|了).{0,3}单"
    r"|(^|[查看]询?|一下)下?订单(列表|记录|状态|进度|查询)?[吗呢吧]?\W*$"
)
# "可以取消吗" asks for a rule, and "可以查一下吗" is only polite.
_ABOUT_RULES = re.compile(r"取消|退款|改|删|发票|规则|扣|投诉|(怎么(?!样)|如何|能不能|可以)(?!.{0,6}[查看])")
_SMALL_TALK = re.compile(r"\W*(你好|您好|在吗|在不在|喂|谢谢|好的|再见|帮助|hi|hello|help)?[啊呀哈\W]*", re.IGNORECASE)


def choose_call(question: str, offered: Mapping[str, Tool]) -> tuple[Tool, Json] | None:
    """The look-up for a question that names no order."""
    question = question.strip()[:MAX_QUERY]
    if not _ABOUT_RULES.search(question):
        for pattern, tool in ((_MY_JOBS, tools.MY_JOBS), (_MY_ORDERS, tools.MY_ORDERS)):
            if pattern.search("".join(question.split())):
                return (tool, {}) if tool.name in offered else None
    if _SMALL_TALK.fullmatch(question) or re.search(r"\d{15}", question):
        return None
    return tools.KNOWLEDGE, {"query": question}


def answers_about_orders(result: Result) -> bool:
    """Whether the result is worth showing in place of a model's failure."""
    if result.tool == tools.ORDER.name:
        return _is_order(result.data) or _says_not_found(result)
    return result.tool in (tools.MY_ORDERS.name, tools.MY_JOBS.name) and isinstance(result.data, list)


def answer(results: list[Result], offered: Mapping[str, Tool]) -> str:
    parts = dict.fromkeys(filter(None, map(_section, results)))
    menu = "\n".join(["我现在可以帮您：", *(line for name, line in CAN_ASK.items() if name in offered)])
    no_source = [NO_RULE] if any(result.tool == tools.KNOWLEDGE.name for result in results) else []
    return "\n\n".join([*(parts or [*no_source, menu, "其他问题请联系人工客服。"]), NOTICE])


def _section(result: Result) -> str:
    data = result.data
    if result.tool == tools.ORDER.name and result.args:
        order_id = _cell(result.args["order_id"])
        if _is_order(data):
            return _order_table({"id": order_id} | data)
        if _says_not_found(result):
            return f"没有找到订单 {order_id}，请核对订单编号。"
        return CANNOT_CHECK.format(f"订单 {order_id}")
    if result.tool in (tools.MY_ORDERS.name, tools.MY_JOBS.name):
        if isinstance(data, list):
            return _order_list([order for order in data if _is_order(order)])
        says_none = re.search(r"(暂无|没有|未找到|未查询?到)[^，。权]{0,6}(单|记录|数据)", _sentence(result))
        return _order_list([]) if says_none else CANNOT_CHECK.format("您的订单")
    if result.tool == tools.KNOWLEDGE.name:
        if isinstance(data, list):
            return f"根据《{data[0]['title']}》：\n{data[0]['content'].strip()}"
        if result.outcome != "ok":
            return "暂时无法查询平台规则，请稍后再试，或联系人工客服。"
    return ""


def _is_order(data: Any) -> bool:
    return isinstance(data, dict) and not data.get("error") and bool(data.keys() & ROWS.keys())


def _sentence(result: Result) -> str:
    """What Java said in place of a record."""
    said = result.data.get("error") if isinstance(result.data, dict) else result.data
    return said if isinstance(said, str) else ""


def _says_not_found(result: Result) -> bool:
    return bool(re.search(r"订单[\s\d:：]{0,24}不存在|(未找到|没有找到|查无)[该此]?订单", _sentence(result)))


def _cell(value: Any) -> str:
    """Text that stays inside its table cell, and is no link or tag there."""
    return re.sub(r"([\\|<\[`*])", r"\\\1", " ".join(str(value).split()))


def _shown(order: Json, key: str) -> str:
    if key == "realPayAmount" and key in order:
        try:
            return f"¥{Decimal(str(order[key])).quantize(Decimal('0.01'))}"
        except InvalidOperation:
            pass
    return _cell(order.get(key, ""))


def _table(head: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows])


def _order_table(order: Json) -> str:
    status = str(order.get("ordersStatus"))
    keys = [key for key in ROWS if _shown(order, key) and (key != "paymentTimeout" or status == "待支付")]
    table = _table(["项目", "内容"], [[ROWS[key], _shown(order, key)] for key in keys])
    return f"{table}\n\n{WHAT_NEXT.get(status, '最新进展请以订单页为准。')}"


def _order_list(orders: list[Json]) -> str:
    if not orders:
        return "没有查到您最近的订单。"
    keys = [key for key in LIST_COLUMNS if any(key in order for order in orders)]
    table = _table([ROWS[key] for key in keys], [[_shown(order, key) for key in keys] for order in orders])
    return f"{table}\n\n发送订单编号可以查看详情。"

"""Sample orders and reviews, so that the terminal client and the playground can play the gateway's part."""

import json

from sessions_app.records import Json

_HOUR = 3_600_000
_PLACED = 1_779_240_600_000  # 2026-05-20 09:30 in China
_WORKER = {"targetTypeId": 7, "targetId": 7001, "targetName": "示例师傅"}
_SERVICE = {"targetTypeId": 6, "targetId": 6001, "targetName": "日常保洁"}


def _order(order_id: int, kind: str, item: str, price: int, **rest: object) -> Json:
    contact = {"contactsName": "示例客户", "contactsPhone": "13800000000", "serveAddress": "示例市示例路 1 号"}
    amounts = {"price": price, "purNum": 1, "totalAmount": price, "realPayAmount": price}
    times = {"createTime": _PLACED, "serveStartTime": _PLACED + 28 * _HOUR + _HOUR // 2}
    service = {"id": order_id, "serveTypeName": kind, "serveItemName": item, "payStatus": 4}
    return service | amounts | contact | times | rest


ORDERS = [
    _order(2605200000000000129, "保洁清洗", "日常保洁", 58, ordersStatus=100, evaluationStatus=0),
    _order(
        2605200000000000130, "家电清洗", "空调清洗", 99, ordersStatus=500, evaluationStatus=1, serverName="示例师傅"
    ),
    _order(
        2605200000000000131,
        "家庭维修",
        "管道疏通",
        120,
        ordersStatus=700,
        refundStatus=2,
        cancelReason="示例：改了行程",
    ),
]
JOBS = [{"id": ORDERS[1]["id"], "serveItemName": "空调清洗", "serveStatus": 3, "serveStartTime": _PLACED + 28 * _HOUR}]
REVIEWS = [
    {"id": number, **target, "content": f"示例评价：{text}", "totalScore": score, "scoreLevel": level}
    for number, (target, text, score, level) in enumerate(
        [
            (_WORKER, "干活细致，走的时候把垃圾也带走了。", 5, 3),
            (_WORKER, "迟到了半小时，也没有提前说。", 2, 1),
            (_SERVICE, "厨房擦得很干净，下次还约。", 5, 3),
            (_SERVICE, "整体可以，窗台有点没擦到。", 3, 2),
        ],
        start=1,
    )
]


def run_tool(name: str, args: Json) -> str:
    """The `tool_result` content that the gateway would send."""
    answer: object
    match name:
        case "customer_order_query":
            found = (order for order in ORDERS if str(order["id"]) == args.get("order_id"))
            answer = next(found, {"error": f"订单不存在: {args.get('order_id')}"})
        case "query_my_orders":
            answer = ORDERS
        case "agency_order_query":
            answer = JOBS
        case "query_evaluations":
            answer = [review for review in REVIEWS if str(review["targetId"]) == args.get("target_id")]
        case "query_evaluations_by_name":
            answer = [review for review in REVIEWS if str(args.get("target_name")) in str(review["targetName"])]
        case "get_evaluation_summary":
            answer = {"has_previous": False, "summary": ""}
        case _:
            answer = {"error": f"未知工具: {name}"}
    return json.dumps(answer, ensure_ascii=False)

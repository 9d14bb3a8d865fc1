"""What a customer is told when a turn fails. Fixed words: the cause itself is for the log and the admin."""

_BUSY = "抱歉，现在咨询的人比较多，请稍后再试。"
_BY_CAUSE = {
    "bad_frame": "消息格式不正确，请重新发送。",
    "too_large": "消息太大，超过了 8 MiB 的上限。",
    "prompt_too_long": "抱歉，内容太长了，请精简后再发一次。",
    "replaced": "这个问题已被新的提问取代。",
    "cleared": "这次会话已被工作人员结束，请重新提问。",
    "shutdown": "抱歉，服务正在重启，请稍后再试。",
    "session_busy": _BUSY,
    "worker_busy": _BUSY,
    "model_rate_limited": _BUSY,
}


def apology(cause: str) -> str:
    return _BY_CAUSE.get(cause, "抱歉，智能助手暂时无法回答，请稍后再试，或联系人工客服。")

"""Whether an utterance describes how the collision happened."""

import re

from .lexicon import COLLISION, FILLER, MANOEUVRE, OBSTACLE, has_collision, is_question, is_unsure
from .patterns import rule

_HOW = rule(
    rf"{MANOEUVRE}|方向|{COLLISION}.{{0,6}}{OBSTACLE}|{OBSTACLE}.{{0,3}}{COLLISION}|[被把][^,]{{0,10}}{COLLISION}"
    rf"|(?:[撞碰刮剐蹭怼顶])[到了上倒着]{{1,2}}[^,人]{{0,6}}(?:车|我|他|狗|猫)"
    rf"|(?:他|对方|[前后]车|我)[^,没]{{0,4}}[撞刮剐蹭怼顶][的了]?[我他]"
)
_NOT_A_DESCRIPTION = rule(r"^.{0,6}怎么[撞碰回]|怎么[说办]|几点|什么时候")
_DENIED = rule(rf"(?:没有?|不是|差一?点)(?:追尾|{COLLISION}[到了上着]?[^,是]{{0,5}})")
_EMPTY = rule(rf"{FILLER}|事故|车祸|出事|发生|交通|就是|[我车出个要报]")


def describes_collision(text: str, asked: bool) -> bool:
    """Asked, a manoeuvre or a contact will do; unasked, it takes a contact and how it came about."""
    told = _DENIED.sub(",", text)
    how = _HOW.search(told)
    if not asked:
        return bool(how and has_collision(told) and not is_question(text))
    if how:
        return not ((is_question(text) or is_unsure(text.replace("没看清", ""))) and not has_collision(told))
    if is_question(text) or is_unsure(text) or _NOT_A_DESCRIPTION.search(text):
        return False
    return bool(re.search("[撞碰刮剐蹭擦怼]", told)) and len(_EMPTY.sub("", told)) >= 3

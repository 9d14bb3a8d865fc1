"""Whether an utterance describes how the collision happened."""

import re

from .lexicon import COLLISION, FILLER, OBSTACLE, any_of, has_collision, is_question, is_unsure

_MANOEUVRE = any_of(
    "追尾 追了尾 倒车 倒库 [变并抢占借压]道 [并压]线 变线 加塞 插队 超车 会车 [掉调]头 [转拐]弯 [左右][转拐] 逆行 "
    "闯了?[红黄]灯 起步 溜[车坡] 开车?门 "
    "急刹 急停 刹不住 没有?刹住 刹车 打滑 [路地]面?[太很]?滑 结冰 侧滑 失控 爆胎 超速 [太过]快 跟得?太[近紧] 没有?让 "
    "不让 避让 别了?我 "
    "油门 方向 走神 分神 犯困 打盹 瞌睡 睡着 看手机 盲区 (?<=..)没有?[注留][意神] 没有?看[到见] 挤 来不及 突然 躲 "
    "抢行 夹 错车 出库 入库 视线 [窜蹿冲]出 翻车 侧翻 [掉开冲滑][进到下]沟 剐蹭 刮蹭 刮擦 对撞 迎面"
)
_HOW = re.compile(
    rf"{_MANOEUVRE}|{COLLISION}.{{0,6}}{OBSTACLE}|{OBSTACLE}.{{0,3}}{COLLISION}|[被把][^,]{{0,10}}{COLLISION}"
    rf"|(?:[撞碰刮剐蹭怼顶])[到了上倒着]{{1,2}}[^,人]{{0,6}}(?:车|我|他|狗|猫)"
    rf"|(?:他|对方|[前后]车|我)[^,没]{{0,4}}[撞刮剐蹭怼顶][的了]?[我他]"
)
_NOT_A_DESCRIPTION = re.compile(r"^.{0,6}怎么[撞碰回]|怎么[说办]|几点|什么时候")
_DENIED = re.compile(rf"(?:没有?|不是|差一?点)(?:追尾|{COLLISION}[到了上着]?[^,是]{{0,5}})")
_EMPTY = re.compile(rf"{FILLER}|事故|车祸|出事|发生|交通|就是|[我车出个要报]")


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

"""A bare yes or no, and agreement with what was read back."""

import re

from .lexicon import CORRECTION, FILLER, HEDGE, NON_MOTOR_VEHICLE, PARTICLE, QUESTION, is_in_doubt, split_corrections
from .patterns import any_of, rule

_NO = (
    "(?:(?:那?倒是?|都|也|真|真的|肯定|绝对|当然|完全|确实|并|根本|压根)?"
    + any_of("没有?涉及 没有? 不是 不涉及 不存在 不 无 否 未 no")
    + ")"
)
_YES = "(?:(?:肯定|当然|确实)?" + any_of("有 是 对 系 涉及 没错 可不是?(?:嘛|么)? yes") + ")"
# What may follow an answer with no pause. Anything else continues the word: 没有看清, 有个问题.
_NEXT_CLAUSE = (
    "就|都|我|你|他|只|一共|总共|对方|双方|大家|两[辆台个边]|孩子|乘客|[这那](?:些|种|玩意)|撞的是|人[都没也]"
    "|车[子没都]|但|不过|放心|还好|幸好|别|给我|转人工|没有?[撞碰刮伤受]"
)
_LEADING = rule(
    rf"{FILLER}{{0,8}}(?P<words>(?:(?:{_NO}|{_YES}){FILLER}{{0,4}}){{1,8}})"
    rf"(?:$|(?<={PARTICLE})|(?<=,)|(?<=没有没有)(?![看注问听数去])"
    rf"|(?<!不)(?<![^没]有)(?<!^有)(?<!是)(?={_NEXT_CLAUSE}))"
)
_WORD = rule(f"(?P<yes>没错|可不是?)|(?P<no>{_NO})|{_YES}")
_APOLOGY = rule(rf",?(?:我|刚才?){{0,2}}(?:(?:[说记看数听搞弄]|理解)[错岔反]|听成[^,]{{1,8}})了{PARTICLE}?$")
_MUSING = rule(
    rf"^{FILLER}{{0,3}}?(?:现场|受伤|非机动车|[电自][动瓶行]车)[啊呀嘛呢,]{{1,2}}(?=让?我(?:想一?[想下]|看一?[看下]))"
)
_NOT_AN_ANSWER = rule(r"吧|\?|吗")


def without_musing(text: str) -> str:
    """In 现场啊，我想想 the question's word is only said back."""
    return _MUSING.sub("", text)


def without_closing_apology(text: str) -> str:
    """In 三辆，不对，两辆，我数错了 the last words explain the correction and take nothing more back."""
    apology = _APOLOGY.search(text[-16:])
    if not apology:
        return text
    rest = text.removesuffix(apology[0])
    *earlier, corrected = split_corrections(rest)
    return rest if earlier and len(corrected.strip("了,")) > 1 else text


def read_yes_no(text: str) -> bool | None:
    """The yes or no that opens the utterance, or opens its last correction."""
    last = split_corrections(text)[-1] or text  # 不是不是 with nothing after it is the answer itself.
    match = _LEADING.match(last.lstrip("了,"))
    if not match or _NOT_AN_ANSWER.match(match.string, match.end()):
        return None
    words = match["words"]
    if re.search("(?<!没)有没有|(?<!不)是不是|不是没", words):
        return None
    # 对，没有 agrees and then answers; 有…没有 contradicts itself.
    answers = [not word["no"] for word in _WORD.finditer(words)]
    if len(set(answers)) > 1:
        return False if not answers[-1] and words[0] in "对是" else None
    return answers[0]


_AGREEMENT = any_of(
    "对头 是这么回事 对 是的 是[啊呀滴哦] ^是 是$ 好 行 可以 嗯 恩 要得 "
    "中$ 成$ 妥 正确 确认 确定 无误 属实 就是?这样 就是这个 ok yes "
    "系 开始 继续 同意"
)
_NO_OBJECTION = rule(
    "(?:一点[都也]?)?没有?(?:什么)?(?:[说记听]?错误?|问题|毛病|异议|意见"
    "|不对的?|要?[改补][的充]的?)|无误|不用(?:再|修)?改|不错|一点不差"
)
_OBJECTION = rule(
    r"对什么对|对个[屁鬼]|不(?:太|完?全|都)?(?:对|是|行|可以|正确"
    r"|准确|好)|[错误]|有点?问题|改|还没(?!听)|没有?(?:准备|弄|好)"
    rf"|^{FILLER}{{0,4}}(?:不|没有?|否|no)(?:{PARTICLE}|,|$)"
)
_ONLY_AGREEMENT = rule(
    rf"{_AGREEMENT}|{FILLER}|准备|已经|信息|说得?|车牌号?|车|完全|全部?|[都很就我你是吧这那也挺]|没有了?|快点|赶紧"
    r"|下一步|问|弄|放|摆|停|拍"
)
_AGREES = rule(_AGREEMENT)
_GUESSING = rule(f"{HEDGE}|{QUESTION}|对不对|行不行|好不好|对吧|是吧|不好意思|对不起|想想|看看|看一下")


def read_agreement(text: str) -> bool | None:
    """Yes only when nothing else is said, since whatever else is said may be a correction."""
    text = _NO_OBJECTION.sub("对", text)
    if _OBJECTION.search(_GUESSING.sub(",,,,,?", text)):
        return False
    if _GUESSING.search(text) or is_in_doubt(text) or not _AGREES.search(text.replace("你好", "")):
        return None
    return None if _ONLY_AGREEMENT.sub("", text) else True


_TOPICS = {
    "has_injury": "受伤|人伤|伤亡",
    "accident_cause": "原因|经过|过程|怎么撞",
    "has_non_motor_vehicle_hit": "非机动车",
    "accident_time": "时间|几点|钟点|日期",
    "is_on_scene": "现场",
    "vehicle_count": "车辆?的?数|数量|几[辆台]车?|辆数",
}
_WRONG = rf"(?:{CORRECTION}|不太?(?:对|准|正确|是)|有[误错]|错|有点?问题|改)"
_DISPUTES = {
    key: rule(rf"(?:{topic})[^,没对]{{0,6}}{_WRONG}|改[^,]{{0,3}}(?:{topic})|不是[这那]个(?:{topic})")
    for key, topic in _TOPICS.items()
}
_DENIED_VALUES = {
    "accident_time": rule(r"(?:不是|没说|谁说)[^,是]{0,6}(?:点|分钟|小时|[今昨]天|[上下]午)|时间.{0,2}[早晚前后]"),
    "vehicle_count": rule(r"(?:不[是止只]|没说|谁说|[少多漏][了算说]{1,2}|还有).[辆台部]"),
    "is_on_scene": rule("(?:没说|谁说)我?还?在现场"),
    "has_non_motor_vehicle_hit": rule(rf"(?<!没)有一?[辆个台]?{NON_MOTOR_VEHICLE}"),
}


def read_disputed(text: str) -> list[str]:
    """The form keys that the caller calls wrong."""
    text = _NO_OBJECTION.sub("对", text)
    return [
        key
        for key, dispute in _DISPUTES.items()
        if dispute.search(text) or (key in _DENIED_VALUES and _DENIED_VALUES[key].search(text))
    ]

"""Whether anybody is hurt. Any sign of harm counts; "nobody" needs the whole utterance to bear it out."""

import re

from . import injury_words as words
from .answers import read_yes_no
from .finding import DOUBT, NOTHING, Finding
from .lexicon import (
    CAR_PART,
    COLLISION,
    CORRECTION,
    DENIAL,
    FILLER,
    HEDGE,
    MOTOR_VEHICLE,
    NON_MOTOR_VEHICLE,
    OBSTACLE,
    PERSON,
    QUESTION,
    SUPPOSING,
    any_of,
    ends_in_denial,
    is_unsure,
)
from .numerals import NUMERAL_CHARS
from .text import after, before

_PART = f"(?:{words.BODY_PART}|{words.SHORT_BODY_PART})"
_HARM = f"(?:{words.HARM}|{words.PEDESTRIAN_HIT})"
_FALSE_ALARM = re.compile(words.FALSE_ALARM)
_CORRECTION = re.compile(CORRECTION)
_CAR_HURT = re.compile(words.CAR_HURT)
_COMPLAINT = re.compile(words.COMPLAINT)
_ORDINARY_TROUBLE = re.compile(words.ORDINARY_TROUBLE)
_DENIED_AFTERWARDS = re.compile(
    r"(?:那|这|也|才|肯定|可){0,2}(?:是?假的|是?不可能|才怪|是?骗人|不是完全|不完全|倒也不是)"
)
_SIGN_OF_HARM = re.compile(
    f"{words.HARM}|{words.DANGER}|{words.BODY_PART}|{words.PERSON_IN_TROUBLE}"
    f"|{words.SHORT_BODY_PART}[^,车]{{0,5}}{words.HARM_TO_A_PART}"
    f"|[磕碰撞擦划刮割扎夹压轧砸烫闪扭挤][到了着破在进]{{0,2}}[我他]?的?[左右]?{words.SHORT_BODY_PART}"
)
_PEDESTRIAN_HIT = re.compile(words.PEDESTRIAN_HIT)
# 有人受伤，哦不对… takes back a slip of the tongue; a symptom cannot be taken back.
_SLIP = re.compile(rf"^{FILLER}{{0,4}}(?:有人?)?受伤{FILLER}{{0,4}}(?={CORRECTION}.{{0,12}}没)")
_ASKING = re.compile(
    rf"(?:(?<!没)有没有|有无|是否|(?<!不)是不是|算不算)有?(?:人员?)?{_HARM}|受没受伤|(?<!没)伤没伤[到着]?|[疼痛]不[疼痛]|(?<!没)有没有事|有事没有?事?"
    rf"|(?:{SUPPOSING}|什么叫|怎么算|什么算|怎样算|你是?问)有?人?{_HARM}|^{FILLER}{{0,4}}有?人?受伤(?:了?吗|是指|指)"
    r"|(?<=不知道)[他对方人有]{0,3}受伤了?没有?|[他对方人]{1,2}[受]?伤[着到]?了?没有?(?=我?还?[不没])"
)
_NEGATED = re.compile(
    r"不[疼痛]不痒|(?:没有?|无|未|不(?:用|是人|需要|必|存在|涉及|觉得|怎么)?|哪有|哪来的|以为|差一?点|险些)"
    r"(?:发现|看到|看见|造成|出现|发生|任何|什么|一个|人员?|谁|必要|明显的?|感觉|哪个?|地方|有人|喊|说|叫){0,3}"
    rf"{_HARM}(?:[或和、]者?{_HARM})?(?!了|得[^,]|的很)|没有?人受伤了|[受]?什么伤啊|受什么伤|伤什么伤|有惊无险|^没人[啊呀的]?$|毫发无[伤损]|零伤亡"
    r"|(?:受伤|伤亡|伤者|人伤|伤)的?人?(?:倒是?|是|的话|情况|啊|[,都也]){0,2}没有(?!好|止|人|[大多]|那)"
    r"|(?:连个?|一点)?(?:油?皮|伤|血)[都也]没有?[破擦蹭掉流]{0,2}|没有?[磕碰]着[磕碰]着|没有?[磕碰]着人"
)
_FINE = re.compile(
    rf"(?:{_PART}[子盖膀]?){{0,3}}[都也]?(?:能有什么事|没有?(?:什么|一点)?(?:事情?|问题)(?!故)|一点事[都也]?没有?|什么事[都也]?没有?|好好的|好着|[挺很都还]好|"
    r"平安(?!保险|车险)|(?<=[都很])安全|无恙|无碍|安好|活蹦乱跳|不要紧|不碍事|ok)"
)
# A denial that answers the question, as 没流血 and 不用叫救护车 do not.
_NOT_HURT = re.compile(r"^(?!差|险|以为|不[用需必]).*(?:伤|无险|皮|磕)|没人.?$")
_SUBJECT = re.compile(
    r"(?:(?P<all>双方|两边|两方|大家|我们|所有人|全部|全都|谁|两[个车]的?人?|我[和跟与][^,]{0,6}(?:对方|他)(?:司机)?|人车|车和人)"
    r"|(?P<other>(?:对方|对面|他们?|人家|[前后]车|别人|其他人?|那边)(?:车上|车里)?的?(?:司机|人)?)"
    r"|(?P<me>(?:我们?(?:这边?|车上|车里|这车)的?|我|自己|本人)(?:自己|本人|人)?)"
    rf"|(?P<thing>车子?|{CAR_PART})|(?P<one>(?!人(?!家)){PERSON}人?|车[上里]的?人)|(?P<people>人员?))"
    r"(?:身上|身体|倒是?|反正|确实|肯定|真的?|完全|目前|现在|一点|说|[是也都还啊呢,]){0,4}$"
)
_GUESS = re.compile(
    f"{HEDGE}|{QUESTION}|{SUPPOSING}|基本|表面|目测|明显|大碍|大事|大问题|严重|怀孕|孕妇|[^说问来去走点]吧"
)
_CONTRAST = re.compile("但|不过|可是|就是|只是|只有|除了|就")
_SOMEBODY = re.compile(f"{PERSON}|我|{words.SHORT_BODY_PART}|有点|有些")
# Talk of cars, places, times and the call itself, which cannot hide a hurt person.
_HARMLESS = re.compile(
    "|".join(
        [
            MOTOR_VEHICLE,
            NON_MOTOR_VEHICLE,
            CAR_PART,
            OBSTACLE,
            CORRECTION,
            FILLER,
            any_of(
                "追尾 事故 现场 原地 路边 路口 红灯 绿灯 变道 倒车 转弯 刹车 停车 分钟 小时 刚才 刚刚 今天 昨天 [上中下]午 [早晚]上 左右 之前 以前 一共 总共 "
                "对方 双方 大家 司机 已经 现在 轻轻 稍微 轻微 一下 万幸 幸好 还好 放心 吓了?一跳 吓[到着坏] 虚惊一场 但是? 不过 可是 而已 厉害 严重 "
                "倒是 反正 确实 肯定 真的 完全 目前 根本 什么 速度 安全带 赶紧 所有 "
                "有点(?:害怕|紧张|慌|着急|生气|后怕) 脾气 不太好 别人 不存在 一开始 结果 下来 出来 耽误 上班 一地 [灯漆壳门挨嗐嗨害钱修赔] 好在 多亏 幸亏 态度 [骂吵]人?架? 快点 赶时间 躲 "
                "人工 继续 接着 处理 保险 交警 报警 下车 离开 发生 确认 问过 看过 损失 受损 变形 时候 没有? 不[是用] 都在 时间"
            ),
            COLLISION,
            f"[{NUMERAL_CHARS}我你他们人车子辆台个就是只有点些都也还在这那前后面边和跟把被给等着到上掉坏凹瘪碎花划痕损小新块怪挺很得问说半对转呢吧]",
        ]
    )
)
_SLIGHTLY = re.compile(
    rf"^{FILLER}{{0,4}}(?:有一?[点些个位]|有[两三几]个|一点点|[一两三]个人?|不[太算是很]{{0,2}}严重|不重|[挺很]严重|轻微的?|有人)(?:{FILLER}|吧|$)"
)
_HEDGED_YES = re.compile(
    rf"^{FILLER}{{0,4}}{HEDGE}?是?有(?:{FILLER}|吧)*$|{DENIAL}没有(?:{FILLER}|$)|(?<!没)有倒?是有|[吗?]有(?:{FILLER}|$)|一?个[轻重]的"
)
_TOPIC = re.compile("伤|怀孕|孕妇|医院|气囊|行人")
# Asked who is hurt, nobody names a hand, a face or a hospital without reason.
_OWN_PART = re.compile("屁股|身[上子体]|浑身|全身|[头脸手脚眼嘴]|医院")
# Once the car is the subject, unknown words are about the car.
_ABOUT_THE_CAR = re.compile(rf"(?<![下上开坐骑])车(?![上里内主])(?:(?!{PERSON}|我|[但就]|不过).){{0,14}}$")
_BARE_PART = re.compile(words.SHORT_BODY_PART)


def read_injury(text: str, asked: bool) -> Finding[bool]:
    text = _FALSE_ALARM.sub("车", _CAR_HURT.sub(_unless_it_hurt_somebody, _SLIP.sub("", text)))
    rest, questions = _ASKING.subn("?", text)
    cleared: set[str] = set()

    def clear(match: re.Match[str]) -> str:
        if ends_in_denial(before(match)) or _DENIED_AFTERWARDS.match(after(match)) or _nobody_is_not(match):
            return "受伤" if not before(match).startswith("不敢") else "?"
        taken_back = _CORRECTION.search(after(match, 20))
        if not taken_back and (match.re is _FINE or _NOT_HURT.match(match[0])):
            cleared.add(_whom(match, asked))
        return ","

    rest = _FINE.sub(clear, _NEGATED.sub(clear, rest))
    answer = read_yes_no(text) if asked else None
    # 没有，孩子也没事 adds to the no; 没有，我没事 narrows it.
    one_party = cleared & {"me", "other", "one"} and "也没" not in text
    nobody = "all" in cleared or {"me", "other"} <= cleared or (answer is False and not one_party)

    unharmed_pedestrian = cleared - {"me", "thing", "unnamed"}
    if _SIGN_OF_HARM.search(rest) or (_PEDESTRIAN_HIT.search(rest) and not unharmed_pedestrian):
        return Finding(True)
    if asked and (
        (answer and not cleared)
        or _HEDGED_YES.search(text)
        or _OWN_PART.search(rest)
        or _complains(rest)
        or (_SLIGHTLY.match(text) and not cleared)
    ):
        return Finding(True)
    if nobody and not questions and not _leaves_room_for_harm(rest, asked):
        return Finding(False)
    return DOUBT if asked or questions or cleared - {"thing", "unnamed"} or _TOPIC.search(rest) else NOTHING


def _unless_it_hurt_somebody(match: re.Match[str]) -> str:
    """被车门擦伤 and 撞车受伤 are about people."""
    by_the_car = "玻璃" in match[0] or re.search(
        "(?:[被让给叫遭][^,]{0,4}|[撞碰骑开下坐翻刹倒][了到上]?)$", before(match)
    )
    return match[0] if by_the_car else "车"


def _nobody_is_not(match: re.Match[str]) -> bool:
    return match[0].startswith(("不", "没")) and bool(re.search("没有?(?:一个人?|人|谁)$", before(match)))


def _complains(rest: str) -> bool:
    return any(not _ORDINARY_TROUBLE.search(match[0] + after(match, 4)) for match in _COMPLAINT.finditer(rest))


def _whom(match: re.Match[str], asked: bool) -> str:
    """Who is said to be unhurt: all, me, other, one (somebody else), thing or unnamed."""
    if after(match, 1) == "吧":
        return "unnamed"
    subject = _SUBJECT.search(before(match, 16))
    kind = subject.lastgroup if subject else None
    if kind in ("all", "people"):
        return "all"
    if kind:
        # In 撞了他没人受伤 the word before the denial is not its subject.
        names_people = "人" in match[0] and not before(match).endswith(("车上", "车里", "这边", "那边", "对方", "我这"))
        return "all" if names_people else kind
    return "all" if asked or "伤" in match[0] else "unnamed"


def _leaves_room_for_harm(rest: str, asked: bool) -> bool:
    """Whether what was said beside "nobody is hurt" is a guess, or speaks of somebody in words not understood."""
    if is_unsure(rest) or _GUESS.search(
        re.sub(f"车[^,]{{0,5}}严重|大[概约](?=[{NUMERAL_CHARS}半])|[前点分右钟]吧", "", rest)
    ):
        return True
    for clause in rest.split(","):
        if not asked:
            contrast = _CONTRAST.search(clause)
            clause = clause[contrast.start() :] if contrast else ""
        unknown = _HARMLESS.sub("", _ABOUT_THE_CAR.sub("", clause))
        if (
            _BARE_PART.search(unknown)
            or "不" in unknown
            or (unknown and (_SOMEBODY.search(clause) or _CONTRAST.search(clause)))
        ):
            return True
    return False

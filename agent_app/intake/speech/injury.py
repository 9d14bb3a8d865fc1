"""Whether anybody is hurt. Any sign of harm counts; "nobody" needs the whole utterance to bear it out."""

import re

from . import injury_words as words
from . import unhurt_words as unhurt
from .answers import read_yes_no
from .finding import DOUBT, NOTHING, Finding
from .lexicon import (
    CORRECTION,
    DENIAL,
    FILLER,
    HEDGE,
    PERSON,
    ends_in_denial,
    is_question,
    is_unsure,
    split_corrections,
)
from .text import after, before

_FALSE_ALARM = re.compile(words.FALSE_ALARM)
_CORRECTION = re.compile(CORRECTION)
_CAR_HURT = re.compile(words.CAR_HURT)
_COMPLAINT = re.compile(words.COMPLAINT)
_ORDINARY_TROUBLE = re.compile(words.ORDINARY_TROUBLE)
_SIGN_OF_HARM = re.compile(
    f"{words.HARM}|{words.DANGER}|{words.BODY_PART}|{words.PERSON_IN_TROUBLE}"
    f"|{words.SHORT_BODY_PART}[^,车]{{0,5}}{words.HARM_TO_A_PART}"
    f"|[磕碰撞擦划刮割扎夹压轧砸烫闪扭挤][到了着破在进]{{0,2}}[我他]?的?[左右]?{words.SHORT_BODY_PART}"
)
_PEDESTRIAN_HIT = re.compile(words.PEDESTRIAN_HIT)
_CONTRAST = re.compile("但|不过|可是|就是|只是|只有|除了|就")
_SOMEBODY = re.compile(f"{PERSON}|我|{words.SHORT_BODY_PART}|有点|有些")
# Answers that say how many or how badly, and so say yes.
_SLIGHTLY = re.compile(
    rf"^{FILLER}{{0,4}}(?:有+一?[点些个位]|有[两三几]个|一点点|[一两三]个人?|不[太算是很]{{0,2}}严重|不重|[挺很]严重"
    rf"|轻微的?|有人)(?:{FILLER}|吧|$)"
)
_HEDGED_YES = re.compile(
    rf"^{FILLER}{{0,4}}{HEDGE}?是?有(?:{FILLER}|吧)*$|{DENIAL}没有(?:{FILLER}|$)|(?<!没)有倒?是有"
    rf"|[吗?]有(?:{FILLER}|$)|一?个[轻重]的"
)
_TOPIC = re.compile("伤|怀孕|孕妇|医院|气囊|行人")
# Asked who is hurt, nobody names a hand, a face or a hospital without reason.
_OWN_PART = re.compile("屁股|身[上子体]|浑身|全身|[头脸手脚眼嘴]|医院")
_BARE_PART = re.compile(words.SHORT_BODY_PART)


def read_injury(text: str, asked: bool) -> Finding[bool]:
    text = _FALSE_ALARM.sub("车", _CAR_HURT.sub(_unless_it_hurt_somebody, unhurt.SLIP.sub("", text)))
    rest, questions = unhurt.ASKING.subn("?", text)
    cleared: set[str] = set()

    def clear(match: re.Match[str]) -> str:
        if ends_in_denial(before(match)) or unhurt.DENIED_AFTERWARDS.match(after(match)) or _nobody_is_not(match):
            return "受伤" if not before(match).startswith("不敢") else "?"
        taken_back = _CORRECTION.search(after(match, 20))
        if not taken_back and (match.re is unhurt.FINE or unhurt.NOT_HURT.match(match[0])):
            cleared.add(_whom(match, asked))
        return ","

    rest = unhurt.FINE.sub(clear, unhurt.NEGATED.sub(clear, rest))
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
        or (not cleared and not questions and answer is None and _tells_of_somebody(rest))
        or (_SLIGHTLY.match(split_corrections(text)[-1]) and not cleared)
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


def _tells_of_somebody(rest: str) -> bool:
    """Asked who is hurt, a caller who tells of somebody in words not understood is taken to mean it."""
    if is_unsure(rest) or is_question(rest) or _ORDINARY_TROUBLE.search(rest) or re.search("[没无好事安]", rest):
        return False
    told = re.search(f"{PERSON}(?!的?车)(.+)", rest)
    return bool(told and unhurt.HARMLESS.sub("", re.sub(PERSON, "", unhurt.ABOUT_THE_CAR.sub("", told[1]))))


def _nobody_is_not(match: re.Match[str]) -> bool:
    """没有人不受伤."""
    return (
        match[0].startswith(("不", "没"))
        and "伤" in match[0]
        and bool(re.search("没有?(?:一个人?|人|谁)$", before(match)))
    )


def _complains(rest: str) -> bool:
    return any(not _ORDINARY_TROUBLE.search(match[0] + after(match, 4)) for match in _COMPLAINT.finditer(rest))


def _whom(match: re.Match[str], asked: bool) -> str:
    """Who is said to be unhurt: all, me, other, one (somebody else), thing or unnamed."""
    if after(match, 1) == "吧":
        return "unnamed"
    subject = unhurt.SUBJECT.search(before(match, 16))
    kind = subject.lastgroup if subject else None
    if kind in ("all", "people"):
        return "me" if re.search("我们?(?:这边|这?车[上里])的?[^,对他和跟]{0,5}$", before(match)) else "all"
    if kind:
        # In 撞了他没人受伤 the word before the denial is not its subject.
        names_people = "人" in match[0] and not before(match).endswith(("车上", "车里", "这边", "那边", "对方", "我这"))
        return "all" if names_people else kind
    return "all" if asked or "伤" in match[0] else "unnamed"


def _leaves_room_for_harm(rest: str, asked: bool) -> bool:
    """Whether what was said beside "nobody is hurt" is a guess, or speaks of somebody in words not understood."""
    if is_unsure(rest) or unhurt.GUESS.search(unhurt.HARMLESS_GUESS.sub("", rest)):
        return True
    for clause in rest.split(","):
        if not asked:
            contrast = _CONTRAST.search(clause)
            clause = clause[contrast.start() :] if contrast else ""
        unknown = unhurt.HARMLESS.sub("", unhurt.ABOUT_THE_CAR.sub("", clause))
        if (
            _BARE_PART.search(unknown)
            or "不" in unknown
            or (unknown and (_SOMEBODY.search(clause) or _CONTRAST.search(clause)))
        ):
            return True
    return False

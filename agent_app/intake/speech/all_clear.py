"""Who is said to be unhurt, and whether the rest of the utterance bears that out."""

import re

from . import injury_words as words
from . import unhurt_words as unhurt
from .lexicon import PERSON, ends_in_denial, has_correction, is_unsure
from .patterns import rule
from .text import after, before
from .vocabulary import is_understood

_CONTRAST = rule("但|不过|可是|就是|只是|只有|除了|就")
_SOMEBODY = rule(f"{PERSON}|我|{words.SHORT_BODY_PART}|有点|有些")
_BARE_PART = rule(words.SHORT_BODY_PART)
# The 人 of 人没事, left behind when the denial was taken out.
_CLEARED_SUBJECT = rule("(?<![个有的大老病家别])人员?[都也倒是]{0,2},")
_GRUMBLE = rule("(?<![下上开坐骑动瓶行])车(?![上里内主])|[钱费]|保险|脾气|态度|损失|白瞎", words.MOOD)
_MAY_BEFALL_SOMEBODY = rule(
    f"(?!对方|人家|他|人都?还?在){PERSON}(?<!那人)|[被把给让][^,]{{0,4}}[我他]"
    f"|[夹砸压勒]|[我他方][^,车]{{0,3}}(?:有点|不|[撞碰磕])"
)


def take_out_denials(text: str, asked: bool) -> tuple[str, set[str]]:
    """The text with a pause for each denial of harm, and who those denials clear (see `_whom`)."""
    cleared: set[str] = set()

    def take_out(match: re.Match[str], answers_the_question: bool) -> str:
        if ends_in_denial(before(match)) or unhurt.DENIED_AFTERWARDS.match(after(match)) or _nobody_is_not(match):
            return "?" if before(match).startswith("不敢") else "受伤了"
        if answers_the_question and not has_correction(after(match, 20)):
            cleared.add(_whom(match, asked))
        return ","

    text = unhurt.NEGATED.sub(lambda match: take_out(match, bool(unhurt.NOT_HURT.match(match[0]))), text)
    return unhurt.FINE.sub(lambda match: take_out(match, True), text), cleared


def leaves_room_for_harm(rest: str, asked: bool) -> bool:
    """Whether what was said beside "nobody is hurt" is a guess, or speaks of somebody in words not understood."""
    if is_unsure(rest) or unhurt.GUESS.search(unhurt.HARMLESS_GUESS.sub("", rest)):
        return True
    for clause in _CLEARED_SUBJECT.sub(",", rest).split(","):
        if not asked:
            contrast = _CONTRAST.search(clause)
            clause = clause[contrast.start() :] if contrast else ""
        unknown = unhurt.HARMLESS.sub("", unhurt.ABOUT_THE_CAR.sub("", clause))
        if _is_plainly_not_about_a_body(clause, unknown):
            continue
        if (
            _BARE_PART.search(unknown)
            or "不" in unknown
            or (unknown and (_SOMEBODY.search(clause) or _CONTRAST.search(clause)))
        ):
            return True
    return False


def _is_plainly_not_about_a_body(clause: str, unknown: str) -> bool:
    """Ordinary words of the report, or a grumble about the car or the bill."""
    if _BARE_PART.search(unknown) or _MAY_BEFALL_SOMEBODY.search(clause):
        return False
    return is_understood(clause) or bool(_GRUMBLE.search(clause))


def _nobody_is_not(match: re.Match[str]) -> bool:
    """没有人不受伤."""
    return (
        match[0].startswith(("不", "没"))
        and "伤" in match[0]
        and bool(re.search("没有?(?:一个人?|人|谁)$", before(match)))
    )


def _whom(match: re.Match[str], asked: bool) -> str:
    """Who is said to be unhurt: all, me, other, one (somebody else), thing or unnamed."""
    if after(match, 1) == "吧":
        return "unnamed"
    subject = unhurt.SUBJECT.search(before(match, 16))
    kind = subject.lastgroup if subject else None
    if kind == "all" and not asked and not re.search("[伤事人]", match[0]):
        return "unnamed"  # 两边都没问题 may be about the road.
    if "受伤" in match[0] and re.search("[辆台个]车都$", before(match)):
        return "all"
    if kind in ("all", "people"):
        return "me" if re.search("我们?(?:这边|这?车[上里])的?[^,对他和跟]{0,5}$", before(match)) else "all"
    if kind:
        # In 撞了他没人受伤 the word before the denial is not its subject.
        names_people = "人" in match[0] and not before(match).endswith(("车上", "车里", "这边", "那边", "对方", "我这"))
        return "all" if names_people else kind
    return "all" if asked or "伤" in match[0] else "unnamed"

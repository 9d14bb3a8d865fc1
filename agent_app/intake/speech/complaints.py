"""Injury told in words that no list holds. In answer to "is anybody hurt?", the shape of the answer is enough."""

import re

from . import injury_words as words
from . import unhurt_words as unhurt
from .lexicon import PERSON, is_question, is_unsure
from .patterns import rule
from .text import after

_COMPLAINT = rule(words.COMPLAINT)
_ORDINARY_TROUBLE = rule(words.ORDINARY_TROUBLE)
_NOT_BODILY = rule(words.THING_OR_MOOD)
# Asked who is hurt, nobody names a hand, a face or a hospital without reason.
_OWN_PART = rule("屁股|身[上子体]|浑身|全身|[头脸手脚眼嘴牙]|医院")
_EXCEPTION = rule("(?:但是?|不过|可是|就是|只是|除了|(?<=,)就)(?P<what>[^,]{1,16})")
_BODILY_GRAMMAR = rule(
    "有一?[点些]|感觉|觉得|[撞震颠晃甩勒]得|[皮肉]了",
    "(?P<twice>.)(?P=twice)的|一(?P<beat>.)一?(?P=beat)",  # 火辣辣的, 一跳一跳
)
_SECOND_THOUGHT = rule("(?:不对|等等|等一?[下会]|哎[呀哟]|坏了|糟了),?")


def complains(rest: str) -> bool:
    """Whether what is left, once denials are taken out, is about a body."""
    told = (match[0] + after(match, 4) for match in _COMPLAINT.finditer(rest))
    return (
        bool(_OWN_PART.search(rest))
        or any(not (_ORDINARY_TROUBLE.search(complaint) or is_unsure(complaint)) for complaint in told)
        or _has_second_thoughts(rest)
    )


def makes_an_exception(rest: str) -> bool:
    """人没事，就是有点…: what follows is a symptom, however worded, unless it is a thing, mood or nuisance."""
    exception = _EXCEPTION.search(rest)
    if not exception or is_unsure(rest) or is_question(rest):
        return False
    told = exception["what"]
    if told in ("我", "他"):
        return exception[0].startswith("除了")
    return bool(
        _BODILY_GRAMMAR.search(told)
        and not _NOT_BODILY.search(told)
        and not _ORDINARY_TROUBLE.search(told)
        and unhurt.HARMLESS.sub("", told)
    )


def tells_of_somebody(rest: str) -> bool:
    """Asked who is hurt, a caller who tells of somebody in words not understood is taken to mean it."""
    if is_unsure(rest) or is_question(rest) or _ORDINARY_TROUBLE.search(rest) or re.search("[没无好事安你]", rest):
        return False
    told = re.search(f"{PERSON}(?!的?车)(.+)", rest)
    return bool(told and unhurt.HARMLESS.sub("", re.sub(PERSON, "", unhurt.ABOUT_THE_CAR.sub("", told[1]))))


def _has_second_thoughts(rest: str) -> bool:
    """没有，哦不对，我妈…: a no that is taken back to tell of somebody."""
    turn = _SECOND_THOUGHT.search(rest)
    told = rest[turn.end() :] if turn else ""
    return tells_of_somebody(told) and not _NOT_BODILY.search(told) and "," not in told

"""Whether anybody is hurt. Any sign of harm counts; "nobody" needs the whole utterance to bear it out."""

from . import injury_words as words
from . import unhurt_words as unhurt
from .all_clear import leaves_room_for_harm, take_out_denials
from .answers import read_yes_no
from .complaints import complains, makes_an_exception, tells_of_somebody
from .finding import DOUBT, NOTHING, Finding
from .lexicon import DENIAL, FILLER, HEDGE, split_corrections
from .lookalikes import without_lookalikes
from .patterns import rule

_SIGN_OF_HARM = rule(
    f"{words.HARM}|{words.DANGER}|{words.BODY_PART}|{words.PERSON_IN_TROUBLE}"
    f"|{words.SHORT_BODY_PART}[^,车]{{0,5}}{words.HARM_TO_A_PART}"
    f"|[磕碰撞擦划刮割扎夹压轧砸烫闪扭挤打弹崩硌][到了着破在进]{{0,2}}[我他]?的?[左右]?{words.SHORT_BODY_PART}"
    "|[夹压轧碰撞][到了着]{1,2}(?:人家|对方)的?[手脚]"
)
_PEDESTRIAN_HIT = rule(words.PEDESTRIAN_HIT)
# Answers that say how many or how badly, and so say yes.
_SLIGHTLY = rule(
    rf"^{FILLER}{{0,4}}(?:有+(?:那么)?一?(?:点点|少少|[点些个位])|有[两三几]个"
    rf"|一点点|[一两三]个人?|不[太算是很]{{0,2}}严重|不重|[挺很]严重"
    rf"|轻微的?|有人)(?:{FILLER}|吧|$)"
)
_HEDGED_YES = rule(
    rf"^{FILLER}{{0,4}}{HEDGE}?是?有(?:{FILLER}|吧)*$|{DENIAL}没有(?:{FILLER}|$)|(?<!没)有倒?是有"
    rf"|怎么没(?:有呢|有?人?受伤)|[吗?]有(?:{FILLER}|$)|一?个[轻重]的"
)
_OTHER_SENSE_OF_YES = rule("对,?对方|对了|是这样|有,?(?:个事|保险)|[对是]的?,?我.{0,3}(?:事故|车祸|报[案警])")
_TOPIC = rule("伤|怀孕|孕妇|医院|气囊|行人")


def read_injury(text: str, asked: bool) -> Finding[bool]:
    """Set aside look-alikes, suppositions, questions and denials; any harm that is left is real."""
    text = without_lookalikes(unhurt.SUPPOSED.sub("?", unhurt.SLIP.sub("", text)))
    rest, questions = unhurt.ASKING.subn("?", unhurt.IMAGINED.sub(",", text))
    rest, cleared = take_out_denials(rest, asked)
    rest, unstated = unhurt.UNSTATED.subn("?", rest)
    questions += unstated
    if cleared or questions:
        rest = unhurt.ECHOED.sub(",", rest)
    answer = read_yes_no(text) if asked else None

    pedestrian_cleared = cleared - {"me", "thing", "unnamed"}
    if _SIGN_OF_HARM.search(rest) or (_PEDESTRIAN_HIT.search(rest) and not pedestrian_cleared):
        return Finding(True)
    if asked:
        if cleared:
            says_yes = makes_an_exception(rest)
        else:
            says_yes = _opens_with_yes(text, answer) or (answer is None and not questions and tells_of_somebody(rest))
        if says_yes or _HEDGED_YES.search(text) or complains(rest):
            return Finding(True)

    # 没有，孩子也没事 adds to the no; 没有，我没事 narrows it.
    one_party = cleared & {"me", "other", "one"} and "也没" not in text
    nobody = "all" in cleared or {"me", "other"} <= cleared or (answer is False and not one_party)
    if nobody and not questions and not unhurt.GO_AHEAD.fullmatch(text) and not leaves_room_for_harm(rest, asked):
        return Finding(False)
    return DOUBT if asked or questions or cleared - {"thing", "unnamed"} or _TOPIC.search(rest) else NOTHING


def _opens_with_yes(text: str, answer: bool | None) -> bool:
    return bool((answer and not _OTHER_SENSE_OF_YES.match(text)) or _SLIGHTLY.match(split_corrections(text)[-1]))

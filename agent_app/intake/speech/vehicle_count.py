"""How many motor vehicles were involved: a total as said, or a list of parties added up."""

import re

from .finding import DOUBT, NOTHING, Finding
from .lexicon import (
    BORDERLINE_VEHICLE,
    COLLISION,
    CONTACT,
    CORRECTION,
    FILLER,
    MOTOR_VEHICLE,
    NON_MOTOR_VEHICLE,
    OBSTACLE,
    is_in_doubt,
)
from .numerals import NUMERAL, NUMERAL_CHARS, read_number
from .text import after, before

_CAR = f"(?:{MOTOR_VEHICLE}|车子?辆?)"
_COLOUR = "(?:[白黑红蓝灰银]色?的?)?"
_COUNT = re.compile(
    rf"(?<![第周期拜])(?P<n>{NUMERAL})(?:(?:[辆台部架]"
    rf"|个(?={_CAR}|{NON_MOTOR_VEHICLE}))(?:{_COLOUR}(?:(?P<bike>{NON_MOTOR_VEHICLE})|{_CAR}))?"
    rf"|车(?![道人])|连[撞追]|(?P<loose>个(?=[,都就]|{FILLER}|吧|$)))(?!道|位)"
)
_BARE = re.compile(rf"(?:{FILLER}|[就是有]|一共|总共|只有){{0,6}}(?P<n>{NUMERAL})(?:{FILLER}|吧){{0,4}}")
_VAGUE = re.compile(
    r"(?<!还能)(?<!还能有)几[辆台个部]|[多来][辆台]|[辆台]车?(?:以上|左右|还是|或)|至少|起码|最少|不止|不只"
    rf"|[{NUMERAL_CHARS}][到至或-][{NUMERAL_CHARS}][辆台]|一堆|一串|好多"
)
_TOTAL = re.compile(
    r"(?:一共|总共|共|总计|合计|拢共|加起来|加一起|涉及到?|(?:[加算连带]上?|包括)(?:我|(?:对方|他)(?=是))的?(?:这辆"
    r"|车)?(?:在内)?|数量?|我们|双方|我的?车?[和跟与](?:对方|他|前车|后车)的?车?(?=.?$))(?:就|是|有|才|只|了|这){0,3}$"
)
_RESTATED = re.compile(rf"不是.[辆台部]|^(?:{FILLER}|对){{0,4}}是?.[辆台部]车?{FILLER}{{0,4}}$")
_NEXT_KIND = re.compile(rf"[,和跟加]?.[辆台个部](?:{MOTOR_VEHICLE}|{NON_MOTOR_VEHICLE})")
_MORE = re.compile(",?(?:再?加|[和跟]|还有|另外|对方|他们)")
_BESIDES_ME = re.compile(r"(?:除了|不算|不包括|不含|除开)我的?(?:这辆|车)?[以之]?外?,?(?:还有|另有|有|是|还)?$")
_DENIED = re.compile(r"(?<![哦啊呃噢])(?<!不是)(?:不是|没有)$")
# One party's vehicles, not the total: 撞了两辆, 对方一辆, 还有一辆.
_PARTIAL = re.compile(
    rf"(?:{CONTACT}[到了上着]{{0,2}}(?!就)|对方|对面|他们?|[前后旁]面?边?|路边|另外?|其中|[还又也]|[被跟和与把那这]"
    rf"|加上?|[堵停来过]了?着?)(?:的|是|有|还|就|停着|停的){{0,3}}$"
)
_COLLIDED = re.compile(rf"(?:发生了?|之间|互相|连环|轻微|[相的对小就]){{0,3}}{COLLISION}")
_ALONE = re.compile(
    rf"(?:就|光|只有|只是)是?我(?:自己|一个人?|自个儿?)?的?(?:这?一?[辆台部个]车?|车)?(?={FILLER}|$|没"
    r"|[撞蹭刮碰])(?<!就是我)|单[车方]事故|^单[车方]$"
    r"|没有?(?:别的|其他|其它|第二辆)的?(?:机动)?车"
)
_HIT_OBSTACLE = re.compile(rf"自[己个].{{0,8}}{OBSTACLE}")
_PARTY = re.compile(
    r"(?P<me>我(?!们)(?:自己|开)?的?)?(?P<other>对方|他|人家|[前后]面|[前后](?=车))?(?:的|是|那|这|开的|还有"
    rf"|有){{0,2}}"
    rf"(?:(?P<n>{NUMERAL})[辆台部个]|[辆台个])?{_COLOUR}(?:(?P<bike>{NON_MOTOR_VEHICLE})|(?P<car>{_CAR}))?"
)
_JOINING = re.compile(rf"{FILLER}|{COLLISION}|加上?|还有|再|以及|没别的|[就是和跟与有只被到上吧]")
_BORDERLINE = re.compile(f"{BORDERLINE_VEHICLE}|{NON_MOTOR_VEHICLE}")
_CORRECTS = re.compile(f"{CORRECTION}|不是,?是|应该是")


def read_vehicle_count(text: str, asked: bool) -> Finding[int]:
    *earlier, last = _CORRECTS.split(text)
    said = last if _COUNT.search(last) or (asked and _BARE.fullmatch(last)) else text
    counts = [match for match in _COUNT.finditer(said) if asked or not match["loose"]]
    alone = _ALONE.search(said)
    if not (asked or counts or alone):
        return DOUBT if _VAGUE.search(said) else NOTHING
    taken_back = earlier and said is text
    if _VAGUE.search(said) or taken_back or is_in_doubt(re.sub("大[概约](?=.{1,5}(?:分钟|小时|点))", "", said)):
        return DOUBT
    if asked and (bare := _BARE.fullmatch(said)):
        return _found(read_number(bare["n"]))

    counts = [match for match in counts if not _DENIED.search(before(match))]
    if (total := _total(said, counts, asked, correcting=bool(earlier or _RESTATED.search(said)))) is not None:
        return Finding(total)
    if asked and (parties := _add_up(said)):
        return Finding(parties)
    if alone or (asked and _HIT_OBSTACLE.search(said)):
        rest = _ALONE.sub("", said)
        if (asked or (alone and "一" in alone[0]) or "单" in said or _HIT_OBSTACLE.search(said)) and not re.search(
            f"对方|他|我们|[前后]车|追尾|[和跟两]|[辆台]|{MOTOR_VEHICLE}", rest
        ):
            return Finding(1)
    # 一辆货车追尾 only describes a party.
    return DOUBT if asked or any(read_number(match["n"]) != 1 for match in counts) else NOTHING


def _found(count: int | None) -> Finding[int]:
    return DOUBT if count is None or count > 99 else Finding(count)


def _total(text: str, counts: list[re.Match[str]], asked: bool, correcting: bool) -> int | None:
    """The total that is said outright, if the other counts named fit inside it."""
    totals: set[int] = set()
    parts = 0
    for match in counts:
        number, lead, tail = read_number(match["n"]), before(match), after(match)
        if number is None or number > 99:
            return None
        if match["bike"]:
            continue
        if _BESIDES_ME.search(lead) or re.match(",?(?:不算|不包括)我", tail):
            totals.add(number + 1)
        elif _TOTAL.search(lead) and not re.search(f"{COLLISION}[了到]?我们$", lead) and not _MORE.match(tail):
            totals.add(number)
        elif (
            parts
            or _PARTIAL.search(lead)
            or (
                number == 1
                and (
                    len(counts) > 1
                    or not (asked or (correcting and (not lead or lead.endswith(("是", ",")))))
                    or _names_another(text, match)
                )
            )
        ):
            parts += number
        elif asked or correcting or lead.endswith(("就", "就是", "只有")) or _COLLIDED.match(tail):
            # 两辆车撞了我 and 两辆，还有一辆 leave somebody out.
            if (
                re.search(rf"^.?{COLLISION}[了到上]{{0,2}}我|^把我|加上?我|[和跟]我|还有|另外|再加", tail)
                and not correcting
            ):
                return None
            # 两辆小车一辆货车 is a list; 两辆车，一辆轿车一辆货车 is a total and its parts.
            if _NEXT_KIND.match(tail) and (len(counts) == 2 or re.search(MOTOR_VEHICLE, match[0])):
                return None
            totals.add(number)
        else:
            parts += number
    if len(totals) != 1 or parts > (total := totals.pop()):
        return None
    # A total said beside a bicycle may count the bicycle.
    bike = _BORDERLINE.search(text)
    return None if bike and not re.search("没|不", before(bike, 6)) else total


def _names_another(text: str, count: re.Match[str]) -> bool:
    rest = text[: count.start()] + text[count.end() :]
    if re.search(MOTOR_VEHICLE, count[0]) and not re.search("[就只我共]", rest):
        return True  # 一辆出租车 may be what the caller hit.
    return bool(
        re.search(f"对方|他|[和跟加各]|[前后]车|我(?:的车|开的)是|追尾|[撞碰刮蹭][了到的]?我|{MOTOR_VEHICLE}", rest)
    )


def _add_up(text: str) -> int | None:
    """我的车加上对方一辆出租车 is two. Every word must be a party or join two of them."""
    parties = [match for match in _PARTY.finditer(text) if any(match.group("me", "other", "n", "car", "bike"))]
    if len(parties) < 2 or _JOINING.sub("", _PARTY.sub("", text)) or re.search(BORDERLINE_VEHICLE, text):
        return None
    mine = sum(bool(party["me"]) for party in parties)
    unnumbered_others = sum(party["other"] in ("对方", "他", "人家") for party in parties)
    # Without 我, parties placed around the caller leave the caller's own car out.
    if mine > 1 or unnumbered_others > 1 or (not mine and any(party["other"] for party in parties)):
        return None
    if any((party["me"] and party["other"]) or party[0].startswith("是") for party in parties[1:]):
        return None
    numbers = [read_number(party["n"] or "1") for party in parties if not party["bike"]]
    first, *others = [number or 0 for number in numbers] or [0]
    # 两辆小车一辆宝马一辆奥迪 may be a total and then its parts.
    if None in numbers or (first > 1 and first == sum(others)):
        return None
    return first + sum(others)

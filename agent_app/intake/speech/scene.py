"""Whether the caller is still at the scene. Where anybody else is does not count."""

import re

from .answers import read_yes_no
from .finding import DOUBT, MOST_MENTIONS, NOTHING, Finding
from .lexicon import (
    COLLISION,
    FILLER,
    HEDGE,
    MOTOR_VEHICLE,
    OTHER_PARTY,
    PERSON,
    SUPPOSING,
    ends_in_denial,
    split_corrections,
)
from .patterns import any_of, rule
from .text import after, before
from .vocabulary import is_clear_before, is_understood

_SCENE = any_of("(?:(?:事故|事发|出事|车祸)的?)?现场 (?:事故|事发|出事|撞车)的?(?:地点|地方)")
_SPOT = any_of(f"{_SCENE} 原地 原处 原位 老地方 原来的地方")
_ROADSIDE = any_of(
    "这 马?路边 马?路[口上]等 路口 边上 旁边 车[上里旁边] 路中间 (?:高速)?应急车道 护栏外 跟前 马?路对面"
)
_ELSEWHERE = any_of(
    "(?:朋友|亲戚|[爸妈]|老)?家里? 单位 公司 办公室 学校 厂里 店里 工地 酒店 "
    "宾馆 宿舍 修理厂 修车[厂店] 汽修[厂店] [4四]s店 交警[大中]?队 "
    "派出所 理赔中心 快处中心 别的?地方 别处 外地 超市 商场 饭店 地铁 机场 火?车站 屋[里头]?"
)
_NOT_JUST_OUTSIDE = "(?!里?的?(?:门口|楼下|附近|旁边|对面|地库|停车场|车库|路上|途中|的路))"
_AT = "[在搁跟]"
_LEAVE = any_of("离开 开走 走开? 撤离? 闪人 挪窝 动窝 动地方 挪地方")
_ENDS = f"{FILLER}|$"

# These say it whatever was asked. 停在原地 and 离开路口 do not: they may tell of the collision.
_PLAIN = rule(
    rf"(?P<away>(?:不|没有?)在{_SCENE}|(?:离开|撤离|驶离|开离)了?{_SPOT}"
    rf"|已经(?:离开(?=了(?:{_ENDS}|[我人车没就现])|$|,)|回家|[回到]到?{_ELSEWHERE}{_NOT_JUST_OUTSIDE}))",
    rf"(?P<here>(?:没有?|未)(?:离开|撤离){_SPOT}|{_AT}{_SCENE}"
    rf"|(?:还|现在就?){_AT}(?:{_SPOT}|这|路边)(?!.{{0,8}}{COLLISION})"
    rf"|{_AT}(?:{_SPOT}|路边)等(?:着呢|交警|你们|处理))",
)
# These say it only in answer to the question.
_SHORT = rule(
    _PLAIN.pattern,
    rf"(?P<here_too>(?:没有?|未|不敢|哪敢|哪能|不能|怎么(?:可能|能|敢|会))敢?(?:{_LEAVE}|动|挪)(?:{_SPOT})?"
    rf"|(?:{_LEAVE}|[跑挪动])(?:[个干做]?什么|干[嘛吗]|哪门子)(?:[呀啊]?(?:{_LEAVE}|[跑挪动]))?|谁(?:走|离开)了|谁敢走"
    r"|[往上去]哪[走跑]|能[去上跑走]到?哪去?|走不[了开掉成]|走得了吗|敢走吗|哪[也都]?[没不]敢?去|守着|[撤挪移]到路边"
    rf"|[在搁跟站蹲](?:{_SPOT}|{_ROADSIDE})|(?<![开离了到回去往]){_SPOT}(?={_ENDS}|[等待站没呆]|.着)"
    rf"|(?:还|一直|都|当然|肯定)在(?={_ENDS}|[没我等就他你快赶别]|给我|对方|不[用要需])"
    rf"|(?<![现实正不没存])在(?={_ENDS}|[在我就没还车人]))",
    rf"(?P<away_too>(?:不|没)[在搁](?:{_SPOT}|(?={_ENDS}|[那这我早已不车]))"
    rf"|{_LEAVE}掉?[了啦咯喽]|已经{_LEAVE}|[走开]远|早就?[回走]"
    rf"|[走开]出去|(?<!车里)[走开]出来|离开(?!车)|(?:在|到|回到?|来)了?{_ELSEWHERE}{_NOT_JUST_OUTSIDE}|回[来去]了"
    rf"|在上班|[去来](?:上班|{_ELSEWHERE})了|(?:回家|上班|去{_ELSEWHERE}|[去回]{_SCENE}|回[去来])的?路上"
    rf"|(?:都|已经)上了?高速|还没有?到{_SCENE}|正?在?往{_SCENE}赶|刚走(?={_ENDS}))",
)
_WHO = rule(
    rf"(?P<me>(?<![家别那个没有])(?<!(?<![撞碰刮蹭])的)人(?![家工])|我们?(?!的?(?!人){PERSON}|的)|双方|都)",
    OTHER_PARTY,
    rf"(?!人){PERSON}|交警|警察|(?<![撞碰刮蹭])的人|的那个|(?:车|{MOTOR_VEHICLE})(?=子?(?:[还就也]|已经)?$)",
)
# Wished, planned or over: not where the caller is now.
_NOT_NOW = rule(
    rf"(?:{HEDGE}|{SUPPOSING}|可以|能|要|想|该|必须|用不用|准备|打算|马上|正往|[赶返]?回|[赶去]|当时|刚才|那时|本来"
    rf"|以为|昨天|之前|差一?点|(?<![现不])在不)(?:还|就|是|先|得|到|我|留|待){{0,2}}$"
)
_ASKS_AFTER = rule(r"[了的呢]?(?:吗|\?|的话|可以|行[吗不]|算|不在|[么不]$|等吗|等着吗)")
_ASKS = rule(
    "(?<!不)在不在|算不算|算在|什么[叫是用]|什么意思",
    "(?:什么|哪个|你说的是?)(?:事故)?现场|不在(?:现场)?[我就还也]+(?:不?能|会|可以|怎么)",
)
_RHETORICAL = rule(
    "可不在.{0,2}[嘛么]|不在(?:现场|这)?我?(?:还能|还?能?[在去上]哪)|(?:能|会|敢)不在|怎么不在(?:现场)?[呢啊呀]|不然.{0,3}[在去]哪"
)
_SCOFFING = rule("在什么在")
_RETURNING = rule("又(?:开|赶)?回|回到?现场|[赶返]回|往回|回去看")
_AFTER_NOW = rule("我?(?:已经|[就还])?不?在")
_GETTING_THERE = rule("[动敢早先站待呆蹲杵守候窝停留开走]|各自|不然|有事|一步")
# Left over beside one answer, each of these may be the other answer in words not understood.
_MAY_BE_AWAY = rule(
    r"[走撤回往离溜]|(?<!双闪)(?<!灯)开着|出[来去]了|附近|不远|在医院(?!上班)"
    rf"|(?:{_ELSEWHERE}){_NOT_JUST_OUTSIDE}(?<!大家)(?<!人家)(?<!保险公司)"
)
# Going that is denied, is over or is the car's alone.
_DISOWNED = rule(f"(?:刚才?|本来|当时)还?在的?|(?:车|{PERSON})还在那|让我先?走|不是已经走了|走哪去|拖走|能走吗")
_MAY_BE_HERE = rule("还在|[在到](?:这|路边|旁边|边上)|等着|没多远|几[步米]")


def read_on_scene(text: str, asked: bool) -> Finding[bool]:
    claims = _SHORT if asked else _PLAIN
    text = _SCOFFING.sub("不在", text)
    _, now, since = text.rpartition("现在")
    if asked and now and _AFTER_NOW.match(since) and _is_own_story(text.removesuffix(now + since)):
        text = now + since
    last = split_corrections(text)[-1]
    said = last if claims.search(last) else text
    matches = list(claims.finditer(said))
    if len(matches) > MOST_MENTIONS:
        return DOUBT
    answers = {_is_here(match) for match in matches if _is_about_the_caller_now(match)}
    if _RHETORICAL.search(said):
        return Finding(True) if asked and (len(answers) < 2 or "哪" in said) else DOUBT
    if answers and any(_is_unattributed(match) for match in matches if _is_here(match) not in answers):
        return DOUBT
    if not (asked or matches):
        return NOTHING

    bare = read_yes_no(text)
    # A bare 没有 may deny being there, or deny having left.
    if not matches and bare is not None and (bare or "没" not in said) and is_understood(said):
        answers = {bare}
    taken_back = last != said and bare is None
    if len(answers) != 1 or taken_back or _ASKS.search(said) or _RETURNING.search(said):
        return DOUBT
    here = answers.pop()
    rest = claims.sub(",", _DISOWNED.sub("", said if asked else said[matches[-1].start() :]))
    return DOUBT if (_MAY_BE_AWAY if here else _MAY_BE_HERE).search(rest) else Finding(here)


def _is_own_story(text: str) -> bool:
    """走了又回来了，现在在现场: where the caller is now outranks where the caller has been."""
    return is_understood(text, _SHORT, _GETTING_THERE, _RETURNING) and all(who["me"] for who in _WHO.finditer(text))


def _is_here(claim: re.Match[str]) -> bool:
    lead = before(claim)
    denied = bool(ends_in_denial(lead)) or (lead.endswith(("不", "没", "没有", "不是")) and claim[0][0] not in "还没")
    return str(claim.lastgroup).startswith("here") != denied


def _is_about_the_caller_now(claim: re.Match[str]) -> bool:
    lead = before(claim)
    if _NOT_NOW.search(lead) or lead.endswith("不是我") or _ASKS_AFTER.match(after(claim)):
        return False
    subjects = list(_WHO.finditer(lead))
    return (not subjects or _takes_in_the_caller(subjects)) and not _is_unattributed(claim)


def _is_unattributed(claim: re.Match[str]) -> bool:
    """An unknown word just ahead may be somebody else (客户已经走了), or may not (拍完照就撤了)."""
    lead = before(claim)
    subjects = list(_WHO.finditer(lead))
    since_subject = len(lead) - subjects[-1].end() if subjects and subjects[-1][0] != "都" else len(lead)
    return bool(since_subject) and not is_clear_before(claim, min(since_subject, 6), _SHORT, _GETTING_THERE)


def _takes_in_the_caller(subjects: list[re.Match[str]]) -> bool:
    """Whether the nearest subject includes the caller: 我 and 我和对方都 do, 他们都 does not."""
    *earlier, nearest = subjects
    if earlier and nearest[0] == "都":
        return bool(earlier[-1]["me"] or re.search("我[和跟与]", nearest.string))
    if earlier and nearest[0] == "人" and earlier[-1].end() == nearest.start():
        return bool(earlier[-1]["me"])
    return bool(nearest["me"] or re.search("(?:我[和跟与]|人[和跟]?)$", before(nearest)))

"""Whether the caller is still at the scene. Where the other party is does not count."""

import re

from .answers import read_yes_no
from .finding import DOUBT, NOTHING, Finding
from .lexicon import FILLER, HEDGE, OTHER_PARTY, SUPPOSING, any_of, ends_in_denial, split_corrections
from .text import after, before

_SCENE = "(?:(?:事故|事发|出事|车祸)的?)?(?:现场|原地|原处)|(?:事故|事发|出事|撞车)的?(?:地点|地方)"
_AT = "[在搁跟]"
_ELSEWHERE = any_of(
    "家里? 单位 公司 办公室 学校 厂里 酒店 宾馆 宿舍 修理厂 修车[厂店] 4s店 四s店 交警[大中]?队 派出所 理赔中心 "
    "快处中心 别的?地方 别处 外地 超市 商场 饭店 地铁 屋里?"
)
_LEAVE = "(?:离开|开走|走开?|撤离?|挪窝|动窝|动地方|挪地方)"
_NEAR = "(?!的?(?:门口|楼下|附近|旁边|对面|地库|停车场|车库|路上|途中|的路))"
# These say it whatever was asked; the short forms only answer the question.
_PLAIN = re.compile(
    rf"(?P<away>(?:不|没有?)在(?:{_SCENE})|(?:离开|撤离|驶离|开离)了?(?:{_SCENE})"
    rf"|已经(?:离开(?:了?(?:{_SCENE}))?|回家|[回到]到?{_ELSEWHERE}(?!.?[的门楼附])))"
    rf"|(?P<here>(?:没有?|未)(?:离开|撤离)(?:{_SCENE})|在路边等|{_AT}(?:{_SCENE})|还{_AT}这)"
)
_SHORT = re.compile(
    rf"{_PLAIN.pattern}"
    rf"|(?P<here_too>(?:没有?|未|不敢|哪敢|哪能|不能)敢?(?:{_LEAVE}|动|挪)|走什么走?|走不[了开掉成]|哪[也都]没去|守着"
    rf"|(?<![开离了])(?:{_SCENE})(?={FILLER}|$|等)"
    rf"|{_AT}(?:这|马?路边|路口|边上|旁边|车[上里旁边]|路中间|(?:高速)?应急车道|护栏外|跟前)"
    rf"|(?:还|一直|都|当然|肯定)在(?={FILLER}|$|没|[我等就])|(?<![现实正不没存])在(?={FILLER}|$|在|[我就没还车人]))"
    rf"|(?P<away_too>(?:不|没)[在搁](?={FILLER}|$|[那这我早已不])|{_LEAVE}[了啦咯]|走远|早就?回|[走开]出[去来]"
    r"|早就?走|离开"
    rf"|(?:在|到|回到?|来)了?{_ELSEWHERE}{_NEAR}|[回出][来去]了|在上班|去(?:上班|{_ELSEWHERE})了"
    rf"|(?:回家|上班|去{_ELSEWHERE})的?路上)"
)
_WHO = re.compile(
    rf"(?P<me>(?<![家别那个的])人(?!家)|我们?(?!的?(?:老|朋友|同事|家人|[爸妈儿女媳爱]))|双方|都)|{OTHER_PARTY}|交警"
    r"|警察|朋友|同事|老[公婆]|媳妇|家[人属]|[爸妈]|儿子|车(?=子?[还就也]?$)"
)
_NOT_YET = re.compile(
    rf"(?:{HEDGE}|{SUPPOSING}|可以|能|要|想|该|必须|用不用|准备|打算|马上|正往|[赶返]?回|[赶去]|当时|刚才|那时|本来"
    rf"|之前|(?<![现不])在不)(?:还|就|是|先|得|到|我|留|待){{0,2}}$"
)
_ASKS = re.compile(r"[了的呢]?(?:吗|\?|的话|可以|行[吗不]|算|不在|[么不]$|等吗|等着吗)")
_RHETORICAL = re.compile("可不在.{0,2}[嘛么]|不在(?:现场|这)?我?还?能?[在去上]哪|(?:能|会|敢)不在|不然.{0,3}[在去]哪")
_SCOFFING = re.compile("在什么在")
_RETURNING = re.compile(r"又(?:开|赶)?回|回到?现场|[赶返]回|往回|回去看")


def read_on_scene(text: str, asked: bool) -> Finding[bool]:
    rule = _SHORT if asked else _PLAIN
    text = _SCOFFING.sub("不在", text)
    last = split_corrections(text)[-1]
    said = last if rule.search(last) else text
    answers: set[bool] = set()
    unclear = bool(_RETURNING.search(said) or re.search("(?<!不)在不在|算不算|算在|什么[叫是]|什么意思", said))
    # A correction that these rules cannot read may undo what came before it.
    unclear |= last != said and read_yes_no(text) is None
    others = False
    for match in rule.finditer(said):
        lead = before(match)
        subjects = list(_WHO.finditer(lead))
        if (subjects and not _is_caller(subjects)) or _NOT_YET.search(lead) or _ASKS.match(after(match)):
            others = True
        else:
            here = str(match.lastgroup).startswith("here")
            answers.add(here != bool(ends_in_denial(lead) or lead.endswith(("不", "没", "没有", "不是"))))
    if asked and not answers and (answer := read_yes_no(text)) is not None:
        # A bare 没有 may deny being there, or deny having left.
        unclear |= others or (not answer and "没" in said)
        answers.add(answer)
    if _RHETORICAL.search(said):
        return DOUBT if answers == {True, False} or not asked else Finding(True)
    if len(answers) == 1 and not unclear:
        return Finding(answers.pop())
    return DOUBT if asked or answers or others else NOTHING


def _is_caller(subjects: list[re.Match[str]]) -> bool:
    """Whether the nearest subject takes in the caller: 我 and 我和对方都 do, 他们都 does not."""
    if subjects[-1][0] == "都" and len(subjects) > 1:
        return bool(subjects[-2]["me"]) or bool(re.search("我[和跟与]", subjects[-1].string))
    if subjects[-1][0] == "人" and len(subjects) > 1 and subjects[-2].end() == subjects[-1].start():
        return bool(subjects[-2]["me"])
    return bool(subjects[-1]["me"]) or bool(re.search("(?:我[和跟与]|人[和跟]?)$", before(subjects[-1])))

"""Whether a non-motor vehicle was hit. Motorcycles and electric cars are motor vehicles."""

import re

from .answers import read_yes_no
from .finding import DOUBT, MOST_MENTIONS, NOTHING, Finding
from .lexicon import (
    BORDERLINE_VEHICLE,
    COLLISION,
    FILLER,
    MOTOR_VEHICLE,
    NON_MOTOR_VEHICLE,
    OBSTACLE,
    PERSON,
    ends_in_denial,
    is_in_doubt,
    split_corrections,
)
from .patterns import rule
from .text import after, before
from .vocabulary import is_understood

_MENTIONS = rule(f"{NON_MOTOR_VEHICLE}(?:(?:[和跟或]者?|什么的)?{NON_MOTOR_VEHICLE}){{0,4}}")
_BORDERLINE = rule(BORDERLINE_VEHICLE)
# 电动车 is also what people call an electric car.
_ELECTRIC_CAR = rule(
    "特斯拉|比亚迪|蔚来|小鹏|理想|问界|极氪|零跑|埃安|哪吒|小米|五菱|绿牌|新能源|电动的?[汽轿]车|纯电|四个?[轮门]"
    "|[轿汽]车那种|那种[^,]{0,4}[轿汽]车"
)
_BESIDE_A_CAR = rule(
    f"骑|(?<!不是)两个?轮|(?:开|我的)[^,电]{{0,6}}[撞碰刮蹭]"
    f"|[跟和被]一?[辆个台]?电动车|不是(?:那种)?(?:{_ELECTRIC_CAR.pattern})"
)
_WHICH = (
    r"(?:[一两那这]?[辆台个部位]|[那这]|什么|任何|路边|旁边|前面|后面"
    r"|停着|停的|停在|停在路边的|骑着?|送外卖|送快递|两轮|外卖|逆行"
    r"|闯红灯|人家|别人|对方|一?下|一点点?|大[爷妈]|小哥|[的他小人]){0,6}"
)
_CONTACT = rf"(?:{COLLISION}{{1,2}}[到了上着倒翻]{{0,2}})"
_DENIED_BEFORE = rule(rf"(?:没有?|不是|不涉及|无|未|不算|哪有|哪来的?)(?:涉及到?|[跟和]|{_CONTACT})?{_WHICH}$")
_DENIED_AFTER = rule(
    r"(?:什么的|之类的?|倒是?|一[个辆台]|[都也是啊,]){0,3}(?:没有(?!人|事|受|伤|什么|[看刹停让倒坏])|不涉及)"
    r"|.{0,8}(?:没有?关系|无关)"
)
_AVOIDED = rule(
    r"(?:差(?:那么)?一?点点?|险些|差些|几乎|眼[看瞅]着?就?要|(?:本来|快|就)要"
    rf"|[躲避让闪绕][开让]?)就?[了着]?(?:{_CONTACT}|[把被跟和])?{_WHICH}$"
)
_MISSED = rule(r"没有?(?:真的?)?[撞碰刮蹭挨擦剐][到上着]?|躲[开过]|避开|闪开|让开")
_ESCAPED = rule("[躲避闪让]")
_HIT_BEFORE = rule(
    rf"{_CONTACT}(?:的是|的)?{_WHICH}$|(?:对方|对面|他|人家)(?:是|骑){{1,2}}的?是?{_WHICH}$|我是?骑[的着]?是?$"
)
_HIT_AFTER = rule(
    r"(?:的|给|发生|突然|直接|一下子?|从?[后侧]面|逆行|闯红灯|[冲窜蹿]出来|过来|自己|轻轻|[把跟和被]我的?车?"
    rf"|没[倒坏事]|[了也就相]){{0,5}}{COLLISION}(?![^,我]{{0,3}}(?:{OBSTACLE}|别的)|[了到]?人(?!没))"
    rf"|[^,没车]{{1,8}}[被让给]我的?车?给?{COLLISION}"
)
# In 绑了辆自行车 the 了 belongs to a verb, and is no filler.
_NAMED = rule(rf"(?:^|[,是有对]|{FILLER}(?<![^对是有错]了)|就){_WHICH}$")
# The word is about something else: 电动车旁边的轿车, 自行车棚, 撞了电动车会怎么样.
_NOT_ITSELF = rule(
    rf"(?:旁边|边上|[前后]面)?的那?[辆台个]?{MOTOR_VEHICLE}|(?:旁边|边上|[前后]面)的",
    "[棚店行]|充电|停[车放]|那么|算|会怎",
)
_FELL = rule("都?[倒翻]了|骑车的|骑的人|人[摔倒飞]")
_DESCRIBING_IT = rule(PERSON, "送[外快][卖递餐]|美团|饿了么|哈啰|青桔|摩拜|两个?轮子?的?|追|[过出]来|闯红灯|还有")
_HIT_SOMETHING_ELSE = rule(rf"{_CONTACT}(?:的是|的)?{_WHICH}(?:{MOTOR_VEHICLE}|{OBSTACLE})")
_UNEXPLAINED_CONTACT = rule(r"(?<![没点])(?<!没有)(?<!险些)[撞碰刮蹭剐擦][到了着]")
_ASKS_ABOUT_IT = rule("什么(?!的)|怎么|哪|包括|属于|算|意思|解释")
_BYSTANDER = rule("路过|经过|看热闹|旁边|边上|围观|目击|过去了|骑走|回家|过来的|车顶?上[装拉带绑]|后备箱")
_MOTORS_ONLY = rule(
    r"(?:[都全]是|只有|^有(?=一?[辆个台]?摩托)|就是?|(?<!不)是|撞的|[骑开]的"
    r"|两[辆台个部])(?:[一两]?[辆台个部架]|我们|电动的?|加油的|纯电的?"
    rf"|[开骑]|[男女]式|踏板|机动的|大排量|普通的?|[烧加][汽柴]?油的){{0,3}}{MOTOR_VEHICLE}"
    rf"|{MOTOR_VEHICLE}[撞碰和跟]{MOTOR_VEHICLE}|(?:只|就|的是|自己).{{0,4}}{OBSTACLE}"
)
_ONLY_MY_CAR = rule(rf"我的?(?:车?是|开的是?)一?[辆台个]?{MOTOR_VEHICLE}")
_HIT_IT = rule(rf"(?:{FILLER}|[对是有]){{0,4}}(?:[撞碰刮蹭][到上着]?了(?:一下|一?[辆个台])?{FILLER}{{0,4}}){{1,3}}$")
_HIT_NOTHING = rule(rf"{FILLER}{{0,4}}(?:没有?(?:(?:[撞碰刮蹭]|涉及)[到上着]?|[这那]回事)?{FILLER}{{0,4}}){{1,3}}$")
_UNNAMED_RIDER = rule("骑|行人|小哥")


def read_non_motor(text: str, asked: bool) -> Finding[bool]:
    *earlier, last = split_corrections(text)
    if earlier and (_MENTIONS.search(last) or (asked and (read_yes_no(text) is not None or _MOTORS_ONLY.search(last)))):
        said = last
    else:
        said = text
    mentions = list(_MENTIONS.finditer(said))
    if len(mentions) > MOST_MENTIONS:
        return DOUBT
    borderline = _BORDERLINE.search(_MENTIONS.sub(",", said))
    if borderline and borderline[0] == "电车" and _ELECTRIC_CAR.search(said) and not _BESIDE_A_CAR.search(said):
        said, borderline = said.replace("电车", "汽车"), None
    if not (asked or mentions):
        return DOUBT if borderline else NOTHING
    if is_in_doubt(re.sub("没有?看清|看不[到见]", "", said) if not asked else said) or said.endswith("没有吧"):
        return DOUBT

    roles = {_role(mention, asked) for mention in mentions}
    if "hit" in roles:
        return DOUBT if "missed" in roles or (earlier and said is text) else Finding(True)
    if "unclear" in roles or (borderline and not _DENIED_BEFORE.search(before(borderline))):
        return DOUBT
    if not asked:
        return Finding(False) if "denied" in roles else DOUBT
    answer = read_yes_no(text)
    if roles & {"denied", "missed", "car"}:
        tail = said[mentions[-1].end() :]
        return DOUBT if _UNEXPLAINED_CONTACT.search(tail) and not re.search(f"车|{OBSTACLE}", tail) else Finding(False)
    if answer is False or _HIT_NOTHING.match(said) or _MOTORS_ONLY.search(_ONLY_MY_CAR.sub("", said)):
        return DOUBT if not mentions and _UNNAMED_RIDER.search(re.sub("骑[的着]?是?摩托", "", said)) else Finding(False)
    explained = not mentions and is_understood(said) and not re.search(f"车|{MOTOR_VEHICLE}|{OBSTACLE}|[人没不]", said)
    return Finding(True) if explained and (answer or _HIT_IT.match(said)) else DOUBT


def _role(mention: re.Match[str], asked: bool) -> str:
    """What the utterance says of one vehicle: hit, denied, missed, avoided, car or unclear."""
    lead, tail = before(mention, 18), after(mention, 24)
    if _NOT_ITSELF.match(tail) or re.search("以为|还当|担心|怕|上次|以前|说我", lead):
        return "unclear"
    if denied := _DENIED_BEFORE.search(lead):
        if re.match(f"不是{COLLISION}[到上]?了", denied[0]):
            return "unclear"  # 也不是，蹭到了电瓶车: the pause is not heard.
        return "hit" if ends_in_denial(lead[: denied.start()]) else "denied"
    if mention[0] == "电动车":
        if _ELECTRIC_CAR.search(mention.string) and not _BESIDE_A_CAR.search(mention.string):
            return "unclear" if _HIT_BEFORE.search(lead) and not re.search("就是|那种|是", tail) else "car"
        if re.search("开的?是?[辆个台]?$|我的$|我这?[辆台]?车?是$", lead):
            return "unclear"
    missed = _MISSED.search(tail)
    if missed and ends_in_denial(before(missed)):
        return "hit"
    if _AVOIDED.search(lead) or re.match("差一?点|险些", tail):
        if re.search("还是|没有?[躲避让闪刹]|[躲避]不", tail):
            return "unclear"
        return "missed" if missed or not re.search("[躲避让闪绕]", lead) else "avoided"
    if missed and not _HIT_BEFORE.search(lead):
        return "unclear" if after(missed, 1) == "人" else "missed"
    if missed and re.match("过去|边上?过|旁边过", tail):
        return "missed"
    if missed and _ESCAPED.match(missed[0]) and not re.search("[没不]", before(missed, 2)):
        return "unclear"
    if missed and re.match(f"(?:{FILLER})*$", after(missed)):
        return "unclear"  # Said to be hit, then not.
    if _DENIED_AFTER.match(tail):
        return "unclear" if _HIT_BEFORE.search(lead) and not tail.startswith("倒") else "denied"
    if _HIT_BEFORE.search(lead) or _HIT_AFTER.match(tail):
        return "hit"
    if asked and _FELL.match(tail) and _NAMED.search(lead):
        return "hit"
    return "hit" if asked and _is_given_as_the_answer(mention) else "unclear"


def _is_given_as_the_answer(mention: re.Match[str]) -> bool:
    """是个电瓶车 says that it was hit, as long as nothing else is said of it and nothing else was hit."""
    lead, tail = before(mention, 18), after(mention, 24)
    return bool(
        _NAMED.search(lead)
        and is_understood(tail[:8], _DESCRIBING_IT)
        and not re.search("[没不躲避]", tail)
        and not _ASKS_ABOUT_IT.search(lead + tail)
        and not _BYSTANDER.search(lead + tail)
        and not (mention[0] == "电动车" and re.search(f"电动的|是[^,]{{0,3}}{MOTOR_VEHICLE}", tail))
        and not _HIT_SOMETHING_ELSE.search(tail)
    )

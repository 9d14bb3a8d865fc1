"""What the caller wants of the call, and the hazards that take it out of self-service."""

import re
from typing import Literal

from .lexicon import CAR_PART, FILLER, OTHER_PARTY, SUPPOSING, any_of, ends_in_denial
from .text import after, before

Hazard = Literal["drink", "fled", "immobile"]

_STAFF = any_of("客服 [坐座]席 接线员 话务员 工作人员 专员 值班的? 经理 领导 负责人")
_PERSON = re.compile(
    rf"人工(?!智能|湖|费|河|草)|真人|活人|(?:[转找接换叫要]|联系)[个一下到给你们的]{{0,4}}{_STAFF}|^{_STAFF}$"
    r"|(?:转接?|接通)[给到]?(?:交警|警察|民警)|[换转]个?人|(?:找|叫|来|让)个?人来?[跟和给]我[说讲聊]"
    r"|[找要]个?人来?(?:接|说|处理)"
    rf"|[要想][跟和](?:人|{_STAFF}|交警|警察|民警)(?:直接)?[说讲聊通]|[让叫](?:你们的?)?(?:人|{_STAFF})(?:来?接|来$)"
    r"|(?:不想?|别|不要|不愿意?)(?:再|让我)?[跟和]?(?:机器人?|ai|电脑)|^转接$"
)
_DECLINED = re.compile(
    r"(?:不用|不要|不需要|不必|无需|别|不想|没有?必要|没有?[说要让叫想]{1,2}|不是要?|不)(?:给我|帮我|再|你|先"
    r"|麻烦){0,2}(?:转接?|找|接|叫|换)?个?$"
)
_DECLINED_AFTER = re.compile(r"(?:客服|服务)?[就也先]{0,2}(?:不用|不必|不需要|算了|免了)")
_ASKS_WHAT_I_AM = re.compile(r"[你这]们?是.{0,6}$|^是$|还是$")


def wants_person(text: str) -> bool:
    return any(
        not (
            (
                _DECLINED.search(before(match))
                and not re.search("(?:能不能|可不可以|要不|怎么还?不|为什么不)[^不]*$", before(match))
            )
            or _DECLINED_AFTER.match(after(match))
            or _ASKS_WHAT_I_AM.search(before(match))
        )
        for match in _PERSON.finditer(text)
    )


_HAZARDS: dict[Hazard, re.Pattern[str]] = {
    "drink": re.compile(
        any_of(
            "[酒醉毒]驾 酒[味气后精] 醉 喝[了过的]?一?[点些]?[啤白红]?酒 喝[多高大]了 "
            "喝了[一两几二三半][杯瓶两口斤](?![水茶咖奶]) 吸了?毒 嗑了?药 溜冰"
        )
    ),
    "fled": re.compile(
        r"逃逸|逃[跑走了离]|跑[了啦掉路](?![过出进上下]来|过去)|溜[了走]|没停车?就(?:开?走|跑)"
        rf"|{OTHER_PARTY}[^,我]{{0,6}}(?:直接|就|一脚油门?)开?走了|(?:撞|蹭|刮)[完了]就开?走"
    ),
    "immobile": re.compile(
        r"(?:[开挪]不[了动走]|[动走]不[了动]|(?<!能)不能[开动走挪]|没有?办?法[开动走挪]"
        r"|无法(?:移动|行驶|启动|开动))(?![车]?门|双闪|机|灯|身)"
        r"|打不[着了起]火?|[发启]动不[了起]|趴窝|抛锚|拖车|[轮胎][子胎]?都?(?:掉|爆)了|爆胎|断轴"
    ),
}
_NEGATION = re.compile(
    rf"(?:没有?|不是|不会|不算|未|不用|不需要|不|无|{SUPPOSING}|是不是|怕他?|以为他?)(?:人|闻到|闻见|发现|什么|肇事"
    rf"|叫|涉及|存在|想|要|他|对方|车){{0,3}}$"
)
_NOT_THE_CAR = re.compile(
    rf"(?:堵[得的车]?|人|腿|脚|手|脖子|腰|胳膊|狗|猫|{CAR_PART}|时间|客人|乘客)(?:现在|[都也就给])?$"
)


def read_hazard(text: str) -> Hazard | None:
    for hazard, rule in _HAZARDS.items():
        for match in rule.finditer(text):
            lead = before(match)
            if negation := _NEGATION.search(lead):
                if not ends_in_denial(lead[: negation.start()]):
                    continue
            elif re.match("[倒是也都]{0,2}(?:没有|不用)(?:$|,)", after(match)):
                continue
            if hazard == "drink" or not _NOT_THE_CAR.search(lead) or (hazard == "fled" and lead.endswith("人")):
                return hazard
    return None


_WAIT = re.compile(
    r"(?<![不别])(?<!不用)(?:稍等|稍候|等等(?!的)|等一?[下会哈]|等我|请等|慢着|且慢)|[别不]着?急,?我|还?没有?准备好"
    r"|[过待]一?会再|给我[一两几]分钟|现在不方便"
    r"|(?:我先|让我|我去|我还在|我正在?)去?(?:[找看问拿挪停放摆开]|把|靠边|下车)|我找[找一]|我问[问一]|马上就?好"
)
_REPEAT = re.compile(
    r"(?<!我)(?:再|重新?)[说讲问念读报]一?[遍次下]|重复一?[遍次下]|没有?听[清到见懂明]|听不太?[清到见懂明]"
    r"|(?:说|问)的?是?什么|大点声|大声一?点|[说讲]慢一?点|慢一?点[说讲]"
    rf"|^{FILLER}{{0,3}}什么(?:意思)?[啊呀]?\??$|^[啊嗯哈]\?$|听得?[到见]吗"
)


def wants_to_wait(text: str) -> bool:
    return bool(_WAIT.search(text))


def wants_repeat(text: str) -> bool:
    return bool(_REPEAT.search(text))

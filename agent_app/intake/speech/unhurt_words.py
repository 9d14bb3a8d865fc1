"""The ways of saying that nobody is hurt, and of only seeming to."""

from . import injury_words as words
from .lexicon import (
    CAR_PART,
    COLLISION,
    CORRECTION,
    FILLER,
    HEDGE,
    MOTOR_VEHICLE,
    NON_MOTOR_VEHICLE,
    OBSTACLE,
    PARTICLE,
    PERSON,
    QUESTION,
    SUPPOSING,
)
from .numerals import NUMERAL_CHARS
from .patterns import any_of, rule

_PART = f"(?:{words.BODY_PART}|{words.SHORT_BODY_PART})"
_HARM = f"(?:{words.HARM}|{words.PEDESTRIAN_HIT})"

# 有人受伤，哦不对… takes back a slip of the tongue; a symptom cannot be taken back.
SLIP = rule(
    rf"^{FILLER}{{0,4}}(?:(?:有人?|有的|是|对)?,?(?:受?伤|有伤){FILLER}{{0,4}}){{1,2}}"
    rf"(?=(?:{CORRECTION}|我说的是|你[说问]的?是?人|是车).{{0,14}}(?:没|人都?好))",
    rf"^{FILLER}{{0,4}}(?:[有是对]{FILLER}{{0,2}}){{1,3}}(?:(?<=[哦噢呃哎额])不是(?=[没人,])|不是(?=没有没))",
)
# Injury as the matter of a question, not as a fact.
ASKING = rule(
    rf"(?:(?<!没)有没有|有无|是否|(?<!不)是不是|算不算)有?(?:人员?)?{_HARM}"
    r"|(?<!没)受没受伤|(?:什么)?受伤不受伤|(?<!没)伤没伤[到着]?"
    r"|[疼痛]不[疼痛]|(?<!没)有没有事|有事没有?事?"
    rf"|(?:{SUPPOSING}|什么叫|怎么?样?才?[算叫]|什么样?的?才?算"
    rf"|你是?问)有?人?{_HARM}|^{FILLER}{{0,4}}有?人?受伤(?:了?吗|是指|指)"
    r"|(?<=不知道)[他对方人有]{0,3}受伤了?没有?|[他对方人]{1,2}[受]?伤[着到]?了?没有?(?=我?还?[不没])"
)
# The question's own word, said back with no subject and no 了: 受伤啊，没有.
ECHOED = rule(
    rf"(?:^{FILLER}{{0,4}}|(?<=[,?])|什么|(?:你|要)[说问]的?是?)受伤(?=[是啊呢嘛倒,?]|的(?:我|话|事|问题)|这)"
)
# The bare word 伤, with no 了 and no degree, after a negative or in a question: not quite denied, but not stated.
_UNDER_THE_NEGATIVE = "(?:[有人员谁个哪一带会像见出的]|什么|任何|看到?|觉得|发现|听说|算是)"
UNSTATED = rule(
    rf"(?:没(?!有有)|[无未不]){_UNDER_THE_NEGATIVE}{{0,4}}受?伤的?(?=$|[,?啊呀呢吧嘛哈哦])",
    "[跟和与]受伤(?:没|无)|^什么受伤|谁受伤了(?=,)|不知道.{0,2}伤[到着]没有?",
    "(?:[问指]的?是?|说的是|什么)[^,了]{0,3}受伤(?:的事|情况)?(?:吗|么|是吧|是吗|对吧|对吗)",
    rf"(?:算不?算?|叫不叫)受?伤(?=[吗么不?]|{PARTICLE}?$)(?<![也就]算受伤)",
)
# Harm that would have been, or was only feared.
IMAGINED = rule(
    rf"(?:不然|否则|要不是[^,]{{1,8}}?就|差一?点|险些)(?:[就都得要会人我他]|肯定|可能|非得|真){{0,3}}{_HARM}人?了?",
    rf"以为[^,]{{0,4}}?{_HARM}了?(?=[呢,]{{0,2}}(?:其实|结果|原来|还好|后来|一[看问])[^,]{{0,4}}没)",
)
# 没事，你说 invites the question and does not answer it.
GO_AHEAD = rule(rf"{FILLER}{{0,3}}没(?:事|问题){FILLER}{{0,2}}你(?:接着|继续)?[说问讲]吧?")
# A harm that is denied. With 了 after it, it happened: 没有，流血了.
NEGATED = rule(
    r"伤不[着到了]人?|(?:受伤|伤亡|伤人)[倒是还也那,]{0,3}(?:不至于|[谈算说]不上|不存在|不会|不可能|为?零|无(?=$|,))|"
    r"不[疼痛]不痒|头不[晕疼]|眼不花|(?:救护车|120)[就也都]{0,2}(?:不用|不需要|用不[着上]|免了)|"
    r"(?:没有?|无|未|用不[着上]|不(?:用|是人|需要|必|存在|涉及|觉得|怎么)?|哪[有能会]"
    r"|哪来的|怎么(?:可能|会|能)|不可能|不至于|[算谈]不上|不会|以为|差一?点|险些)"
    r"(?:发现|看到|看见|造成|出现|发生|任何|什么|一个|人员?|谁|必要|明显的?"
    r"|感觉|哪个?|地方|有人|(?<=人)有|(?<=谁)有|身上有|喊|说|叫){0,3}"
    rf"{_HARM}(?:[或和、]者?{_HARM})?(?!了|得[^,]|的很)|没有?人受伤了|什么伤啊|受个?什么伤"
    r"|[能会]?(?:受?伤[着到]?|疼)个?(?:什么|[屁鬼])(?:[伤疼]|(?=$|[,啊呀呢人没]))"
    r"|能伤[着到]?哪去?"
    r"|(?<=车)有?伤?了?人没有(?=$|[,啊呀的])|(?:谁说|哪)有人受伤了|有惊无险"
    "|身上[都也]?没有?(?:什么)?伤"
    rf"|{_PART}[子盖膀]?[也都倒]?没有?[破肿断折撞磕碰][到着]?(?=$|[,啊呀的人我就也都]|{_PART})"
    r"|没有?(?:人|谁)有事|^没人[啊呀的]?$|毫发无[伤损]|零伤亡"
    r"|(?:受伤|伤亡|伤者|人伤|伤|[流出]血)的?人?(?:倒是?|是|的话|情况|啊"
    r"|[,?都也那嘛呢啊吧么]|这个|什么的|之类的?|方面|肯定"
    r"|确实){0,4}没(?:有(?:受?伤)?(?!好|止|人(?![都也没])|[大多]|那)|伤[着到]?)"
    r"|(?:连个?|一点)?(?:油?皮|伤|血)[都也]没有?[破擦蹭掉流]{0,2}"
    r"|一根[汗毫]毛[都也]没有?[伤少掉][着到]?|没有?(?:磕着(?:也?没有?)?碰|碰着(?:也?没有?)?磕)着|没有?[磕碰]着人"
)
FINE = rule(
    rf"(?:{_PART}[子盖膀]?){{0,3}}[都也]?(?:能有什么事|(?<=人)没什么(?=[,就啊]|$)"
    r"|没有?(?:什么|一点)?(?:事情?|问题)(?!故)|一点事[都也]?没有?"
    r"|什么事[都也]?没有?|好好的|(?<=人)是好的|好着|好得很|[挺很都还]好|都安全|"
    r"平安(?!保险|车险)|(?<=[都很])安全|无恙|无碍|安好|活蹦乱跳|不要紧|不碍事|ok)"
)
# A denial that answers the question, as 没流血 and 不用叫救护车 do not.
NOT_HURT = rule(r"^(?!差|险|以为|不[用需必]|用不).*(?:伤|无险|皮|毛|磕|有事)|没人.?$|人没有$")
# 说没受伤那是假的.
DENIED_AFTERWARDS = rule(r"(?:那|这|也|才|肯定|可){0,2}(?:是?假的|是?不可能|才怪|是?骗人|不是完全|不完全|倒也不是)")
# Who the words just ahead of a denial are about.
SUBJECT = rule(
    r"(?:(?P<all>双方|两边|两方|大家|我们|所有人|全部|全都|谁|两[个车]的?人?|我[和跟与][^,]{0,6}(?:对方|他)(?:司机)?"
    r"|人车|车和人)"
    r"|(?P<other>(?:对方|对面|他们?|人家|[前后]车|别人|其他人?|那边)(?:车上|车里)?的?(?:司机|人)?)"
    r"|(?P<me>(?:我们?(?:这边?|车上|车里|这车)的?|我|自己|本人)(?:自己|本人|人)?)"
    rf"|(?P<thing>车子?|{CAR_PART})|(?P<one>(?!人(?!家)){PERSON}人?|车[上里]的?人)|(?P<people>人员?))"
    r"(?:身上|身体|倒是?|反正|确实|肯定|真的?|完全|目前|现在|一点|说|[是也都还啊呢,]){0,4}$"
)
# Words that make "nobody is hurt" a guess, unless they are about the car or the time.
GUESS = rule(
    f"{HEDGE}|{QUESTION}|{SUPPOSING}|基本|表面|目测|明显|大碍|大事|大问题|严重|怀孕|孕妇|[^说问来去走点心的]吧"
    "|(?<!赶紧)的吧"
)
HARMLESS_GUESS = rule(f"车[^,]{{0,5}}(?:严重|大事|大碍|大问题)|大[概约](?=[{NUMERAL_CHARS}半])|[前点分右钟]吧")
# Talk of cars, places, times and the call itself, which cannot hide a hurt person.
HARMLESS = rule(
    "|".join(
        [
            MOTOR_VEHICLE,
            NON_MOTOR_VEHICLE,
            CAR_PART,
            OBSTACLE,
            CORRECTION,
            words.MOOD,
            FILLER,
            any_of(
                "追尾 事故 现场 原地 路边 路口 红灯 绿灯 变道 倒车 转弯 刹车 停车 分钟 小时 刚才 刚刚 今天 昨天 "
                "[上中下]午 [早晚]上 左右 之前 以前 一共 总共 "
                "对方 人家 双方 大家 司机 已经 现在 轻轻 稍微 轻微 一下 万幸 幸好 还好 放心 吓了?一大?跳 吓[到着坏] "
                "虚惊一场 但是? 不过 可是 而已 厉害 严重 "
                "倒是 反正 确实 肯定 真的 完全 目前 根本 什么 速度 安全带 赶紧 所有 "
                "受了点?惊吓? 看了 一直 手机 眼镜 吓得够呛 刚 有点(?:害怕|紧张|慌|着急|生气|后怕) 脾气 不太好 别人 "
                "不存在 一开始 结果 下来 出来 耽误事? 上班 一地 [灯漆壳门挨嗐嗨害钱修赔] 好在 多亏 幸亏 态度 "
                "[骂吵]人?架? 快点 赶时间 躲 "
                "人工 继续 接着 处理 保险 交警 报警 下车 离开 发生 确认 问过 看过 损失 受损 变形 时候 没有? 不[是用] "
                "都在 时间 刚提 巴适 全乎 躲得快 没?别人 挺惨 十来 码"
            ),
            COLLISION,
            f"[{NUMERAL_CHARS}我你他们人车子辆台个就是只有点些都也还在这那前后面边和跟把被给等着到上掉坏凹瘪碎花划痕损小新块怪挺很得问说半对转呢吧]",
        ]
    )
)
# Once the car is the subject, unknown words are about the car.
ABOUT_THE_CAR = rule(rf"(?<![下上开坐骑])车(?![上里内主])(?:(?!{PERSON}|我|[但就]|不过).){{0,14}}$")

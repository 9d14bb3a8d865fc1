"""Words that several rules share, as regular-expression pieces over normalised text."""

import re


def any_of(words: str) -> str:
    """A group matching any of the space-separated pieces, the longest first."""
    return "(?:" + "|".join(sorted(words.split(), key=len, reverse=True)) + ")"


PARTICLE = "[啊呀哦噢喔呃额哎唉诶欸嗯恩哈呢啦嘛呗咯喽嘞哩哟撒噻哇咧嘅滴哒的了]"
FILLER = (
    rf"(?:{PARTICLE}|[,喂]|那个|这个|就是说|怎么说呢|你好|我想想|我看看|我看一下|我数数|我数一下|同志|警官|师傅|谢谢)"
)

# The caller does not know, or only guesses.
UNSURE = any_of(
    "不知 不清楚 不太清楚 不确定 不太确定 不敢确定 不能确定 不敢说 不敢肯定 不好说 说不[准好清上定] 难说 拿不准 吃不准 "
    "[搞弄闹记看分数]不太?[清懂准] 没有?(?:太|大|仔细)?[看数记问听搞](?:清|过|呢|$|,) "
    "没有?(?:过去|下车|下去|来得及|顾上|敢|去){1,2}[看问] "
    "还没有?[看问数] 没有?(?:注意|留意)看 看不[到见出] 想不起 不记得 记不[得住] 忘了 忘记 谁知道 哪知道 没印象"
)
HEDGE = any_of(
    "好像 应该 可能 也许 或许 估计 大概 似乎 貌似 恐怕 八成 多半 大约 暂时 看着 看起来 看上去 看样子 我猜 感觉 觉得 "
    "按说"
)
QUESTION = any_of(
    r"\? 吗 [么不]$ 算不算 (?<!不)是不是 (?<!没)有没有 (?<!不)在不在 要不要 用不用 能不能 是否 什么叫 什么是 什么意思 "
    r"怎么算 哪种 指什么 指的是 也算 算吗"
)
SUPPOSING = any_of("如果 要是 假如 万一 假设 的话")
# The caller takes back what came before.
CORRECTION = any_of(
    "不对 不不不? 不是不是 [说讲记看数听搞弄]错 错了 口误 [哦噢啊呃哎额],?不是? ,不, ,不是, 更正 纠正 改成 改一下 "
    "我是说"
)
# Turns a following negative into a positive: 不是没撞到, 怎么可能没事.
DENIAL = any_of("(?<!不是)不是说? 并非 不能说 不敢说 不可能 哪能 哪会 怎么(?:可能|会|能) 谁说 没说 不等于 不代表")

OTHER_PARTY = any_of(
    "对方 对面 他们? 人家 别人 那人 那个人 前车 后车 那辆车? 那台车? 那车 另一[辆台个方] 肇事[车者的]? 司机 车主 那边"
)
PERSON = any_of(
    "人 乘客 司机 驾驶员 副驾 孩子 小孩 娃 宝宝 婴儿 老人 老太太? 老头 大[爷妈姐哥叔娘] 阿[姨婆公伯] 小[伙哥姑] 姑娘 "
    "骑手 外卖员 "
    "快递员 学生 老[婆公伴] 婆婆 公公 岳[父母] 孙[子女] 家[人属] 同学 媳妇 爱人 对象 朋友 同事 儿子 女儿 闺女 孕妇 "
    "[妈爸爹娘奶爷姐哥弟妹] 母亲 父亲 [男女]的 骑车的 他 对方"
)

MOTOR_VEHICLE = any_of(
    "(?<!非)机动车 (?:电动|新能源)?小?[汽轿]车 小车 私家车 家用车 [大小]?[货卡客]车 面包车? 出租车? 的士 计程车 "
    "网约车 滴滴 公交车? "
    "[大中]巴车? 巴士 越野车? 商务车 suv mpv 皮卡车? 半挂车? 挂车 大车 渣土车 泥头车 [油水]?罐车 搅拌车 洒水车 工程车 "
    "厢货 跑车 "
    "教练车 校车 警车 油车 新能源车? (?<!电动)(?<!电)油?摩托车? 大货 四个?轮子?的? 特斯拉 比亚迪 蔚来 小鹏 宝马 奔驰 "
    "奥迪 "
    "大众 丰田 本田 别克 五菱"
)
NON_MOTOR_VEHICLE = any_of(
    "非机动车(?!道) 非机动(?!车) 电动自行车 自行车(?!道) (?:共享)?单车(?!事故|的事故|自己|撞[了到上]?[墙树护]) 脚踏车 "
    "山地车 电瓶车? 电动车(?!道) 小?电驴子? 电动?单车 "
    "助力车 电马儿? 电鸡 小黄车 (?:人力|脚蹬|脚踏)的?三轮车? 板车 洋车子 雅迪 爱玛 骑电动的 轮椅"
)
# The law counts these either way, by speed and weight.
BORDERLINE_VEHICLE = any_of(
    "(?:电动?)?三轮车? 三蹦子 老头乐 (?:老年)?代步车 电动?摩托?车? 电车 滑板车 平衡车 两轮的? 外卖 骑车 骑手"
)
OBSTACLE = any_of(
    "墙 树 护栏 栏杆 柱子? 电线杆 杆子 路灯 马路牙子? 路牙子? 路沿 [石桥水泥]{1,2}墩子? 墩子 隔离[带墩栏] 绿化带 花坛 "
    "沟 台阶 石头"
)
CAR_PART = any_of(
    "保险杠 保险杆 [前后]杠 车头 车尾 尾部 车屁股 后屁股 车身 侧面 车门 [前后侧]门 [大尾车雾]灯 转向灯 后视镜 倒车镜 "
    "反光镜 翼子板 叶子板 "
    "引擎盖 发动机盖? 机盖 前盖 后[备背]箱盖? 尾箱 尾门 挡风玻璃 玻璃 车窗 轮胎 轮毂 车轮 轮眉 [前后]轮 底盘 水箱 "
    "中网 前脸 车顶 车牌 "
    "车漆 漆面? 侧裙 门把手 [ab]柱 油箱 排气管"
)
CONTACT = "(?:追尾|[撞碰刮剐蹭擦怼磕]|顶(?!多)|挂[到倒了]|追[了上]|[压轧][到了]|带倒|亲上)"
COLLISION = f"(?:{CONTACT}|事故|车祸|出事)"

is_unsure = re.compile(UNSURE).search
is_in_doubt = re.compile(f"{UNSURE}|{HEDGE}|{QUESTION}|{SUPPOSING}").search
is_question = re.compile(f"{QUESTION}|{SUPPOSING}").search
has_collision = re.compile(COLLISION).search
ends_in_denial = re.compile(f"{DENIAL}(?:人|都|我|他|一点){{0,2}}$").search
split_corrections = re.compile(CORRECTION).split

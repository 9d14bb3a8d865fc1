"""What the dialogue says, beside each stage's own line. All of it is spoken aloud, so it is short and plain."""

import re
from datetime import datetime

from agent_app.intake.call import Call

# Questions that are about no one field.
READ_BACK = "read_back"
WHAT_IS_WRONG = "what_is_wrong"
CHECKING = (READ_BACK, WHAT_IS_WRONG)

QUESTIONS = {
    "has_injury": "请问有没有人受伤？",
    "accident_cause": "请简单说一下，事故是怎么发生的？",
    "has_non_motor_vehicle_hit": "有没有撞到自行车、电瓶车这类非机动车？",
    "accident_time": "事故是什么时间发生的？",
    "is_on_scene": "您现在还在事故现场吗？",
    "vehicle_count": "这次事故一共涉及几辆机动车？",
    READ_BACK: "刚才核对的信息都对吗？",
    WHAT_IS_WRONG: "请问哪一项不对？请直接说正确的情况。",
}
# Asked a second time, a question shows what kind of answer will do.
HINTS = {
    "has_injury": "请回答有，或者没有。",
    "accident_cause": "比如追尾、变道刮蹭，或者倒车碰撞。",
    "has_non_motor_vehicle_hit": "请回答有，或者没有。",
    "accident_time": "可以说几点几分，或者多少分钟前。",
    "is_on_scene": "请回答在，或者不在。",
    "vehicle_count": "请把您自己的车也算上。",
    READ_BACK: "请回答对，或者不对。",
}
DETAIL_QUESTIONS = {
    "plate": "请说一下{whose}车牌号。",
    "part": "{whose}车哪个部位受损了？",
    "name": "请问{whose}姓名是什么？",
    "id": "请说一下{whose}身份证号码，可以分几段说。",
    "phone": "请说一下{whose}手机号码。",
}
WHOSE = {1: "您的", 2: "对方的"}
CONFIRM_PLATE = "{whose}车牌号是{plate}，对吗？"
PLATE_NOTED = "好的，车牌号{plate}。"
GO_ON_WITH_PLATE = "请接着说车牌号。"
GO_ON_WITH_NUMBER = "已经记下{count}位，请接着说。"
BAD_NUMBER = "这个号码好像不对，我们从头再来。"
PASSED_OVER = "好的，这一项先跳过。"

HELLO = "您好，"
OK = "好的。"
NOT_CAUGHT = "抱歉，我没听明白。"
NOT_HEARD = "我没有听到您的声音。"
TOO_LONG = "这段话有点长，请说得简短一些。"
TAKE_YOUR_TIME = "不着急，请注意安全，好了请告诉我。"
ARE_YOU_READY = "准备好了请告诉我。"
NO_PHOTO_YET = "还没有收到照片。"
PHOTO_FAILED = "照片没有拍成功。"
FACTS_CHANGED = "事故信息有变化。"

ASSIGNS_FAULT = re.compile(
    r"[全主次同无]责|(?:全部|主要|次要|同等|[您你我他方车]的|[负担有没])责任|责任[在是归]|[您你我他方]的错|[怪赖][您你我他对]|[您你我他方]来?[负赔]"
    r"|[您你我他方车](?:应[该当]?|需?要|[得该需])(?:负责|承担|赔)|过错"
)
_SPEAKABLE = re.compile(r"(?:[^\W_]|[ ，。、,.！!:：-]){1,40}")


def read_back(call: Call) -> str:
    form = call.form
    cause, time = (_quoted(str(form[key]), call) for key in ("accident_cause", "accident_time"))
    parts = [
        "没有人受伤",
        f"您说的经过是：{cause}" if cause else "事故经过已经记下",
        "撞到了非机动车" if form["has_non_motor_vehicle_hit"] else "没有撞到非机动车",
        f"时间是{_spoken_time(time, call.now)}" if time else "时间已经记下",
        "您还在现场" if form["is_on_scene"] else "您已经离开现场",
        f"一共{'两' if form['vehicle_count'] == 2 else form['vehicle_count']}辆机动车",
    ]
    return f"和您核对一下：{'，'.join(parts)}。对吗？"


def _quoted(text: str, call: Call) -> str:
    """Another's words, if they are fit to be said in our voice."""
    is_fit = _SPEAKABLE.fullmatch(text) and not ASSIGNS_FAULT.search(text) and call.mask(text) == text
    return text.rstrip("，。,.！! ") if is_fit else ""


def _spoken_time(written: str, now: datetime) -> str:
    try:
        moment = datetime.strptime(written, "%Y-%m-%d %H:%M")
    except ValueError:
        return written  # set_info takes any text
    day = {0: "今天", 1: "昨天"}.get((now.date() - moment.date()).days, f"{moment.month}月{moment.day}日")
    return f"{day}{moment.hour}点{f'{moment.minute}分' if moment.minute else '整'}"

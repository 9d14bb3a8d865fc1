"""The stages of a call, and the reasons for handing one to a person. † marks a code that is this project's reading."""

from dataclasses import dataclass
from enum import StrEnum

START = "1001"
QUESTIONS = "1002"
ONE_VEHICLE = "2000"
TWO_VEHICLES = "2010"
DETAILS = "3000"
DONE = "0000"
TO_PERSON = "0001"
NOT_UNDERSTOOD = "0002"
INJURED = "0003"


@dataclass(frozen=True, slots=True)
class Stage:
    code: str
    name: str
    says: str  # on entering it; a photo stage and a final one repeat it
    leads_to: tuple[str, ...]  # beside staying, and the hand-overs

    @property
    def is_final(self) -> bool:
        return self.code.startswith("000")

    @property
    def is_photo(self) -> bool:
        return self.code.startswith("2")

    def allows(self, code: str) -> bool:
        handovers = (INJURED,) if self.is_final else (TO_PERSON, NOT_UNDERSTOOD, INJURED)
        return code in (self.code, *self.leads_to, *handovers)


# A stage's first successor is the way forward. A fact that changes later leads back to the questions.
_TABLE = (
    Stage(
        START,
        "未准备好通话",
        "我是事故信息采集的自动语音助手。请先打开双闪，在车后放好三角警示牌，人员撤到路边安全的地方。",
        (QUESTIONS,),
    ),
    Stage(QUESTIONS, "通话中", "", (ONE_VEHICLE, TWO_VEHICLES)),
    Stage(ONE_VEHICLE, "进入单车拍照", "请在安全的位置，拍一张事故现场的全景照片。", ("2001", QUESTIONS)),
    Stage("2001", "拍摄碰撞部位", "请拍一张车辆碰撞部位的照片。", ("2002", QUESTIONS)),  # †
    Stage("2002", "拍摄被撞物体", "请拍一张被撞物体的照片。", ("2003", QUESTIONS)),  # †
    Stage("2003", "拍摄驾驶人", "请拍一张驾驶人的正面照片。", (DETAILS, QUESTIONS)),  # †
    Stage(TWO_VEHICLES, "进入双车拍照", "请在安全的位置，拍一张两辆车都在内的现场全景照片。", ("2011", QUESTIONS)),  # †
    Stage("2011", "拍摄本方碰撞部位", "请拍一张您的车碰撞部位的照片。", ("2012", QUESTIONS)),  # †
    Stage("2012", "拍摄对方碰撞部位", "请拍一张对方车辆碰撞部位的照片。", ("2013", QUESTIONS)),  # †
    Stage("2013", "拍摄双方驾驶人", "请拍一张双方驾驶人的正面照片。", (DETAILS, QUESTIONS)),  # †
    Stage(DETAILS, "核对车辆与驾驶人信息", "下面核对车辆和驾驶人信息。", (DONE, QUESTIONS)),  # †
    Stage(DONE, "结束通话", "事故信息已经登记完毕。请尽快把车移到不妨碍交通的地方，注意安全，再见。", ()),
    Stage(TO_PERSON, "转接人工", "正在为您转接人工，请不要挂机。", ()),
    Stage(NOT_UNDERSTOOD, "语义无法识别转接人工", "抱歉，我没能听明白。正在为您转接人工，请不要挂机。", ()),
    Stage(INJURED, "有人伤转接人工", "请立即拨打120，不要随意移动伤者。正在为您转接人工，请不要挂机。", ()),
)
STAGES = {stage.code: stage for stage in _TABLE}


class Handoff(StrEnum):
    """Why a call went to a person. The values are stored, so they never change."""

    INJURY = "injury"
    REQUESTED = "requested"
    NON_MOTOR = "non_motor"
    OFF_SCENE = "off_scene"
    MANY_VEHICLES = "many_vehicles"
    DRINK = "drink"
    FLED = "fled"
    IMMOBILE = "immobile"
    MODEL = "model"  # it proposed 0001 and named no reason
    NOT_UNDERSTOOD = "not_understood"

    @property
    def stage(self) -> str:
        return {Handoff.INJURY: INJURED, Handoff.NOT_UNDERSTOOD: NOT_UNDERSTOOD}.get(self, TO_PERSON)

"""Stage 3000: each party's plate, damaged part, name, ID number and phone. All of it is read by rules."""

import re
from dataclasses import dataclass

from agent_app.intake import script, speech
from agent_app.intake.call import Call, Heard, parties
from sessions_app.records import Source

_KEYS = {"plate": "hphm{}", "part": "csbw{}", "name": "xm{}", "id": "driver{}ID", "phone": "driver{}Phonenumber"}
_LAST_FOUR_KEYS = {"id": "sfzmwh{}", "phone": "sjwh{}"}
_LENGTHS = {"id": 18, "phone": 11}
_LONGEST_PLATE_START = 30
_PLATE_ENDINGS = (*("8" * rest for rest in range(1, 6)), "A88888")
_TELLING_START = 4  # digits: a piece that opens with all of these is the number said again
_LABEL = re.compile(
    r"(?P<whose>[我他她]|对方)?的?(?:(?P<plate>车牌)|(?P<name>名字|姓名|(?<=[我他她方])叫)|(?P<id>身份证)|(?P<phone>手机|电话))号?码?"
)
_PARTY_OF = {"我": 1, "他": 2, "她": 2, "对方": 2}
_CALLED_WRONG = re.compile(r"(?:刚才|好像|[也是]){0,2}(?:[说念报记]?错了|不对(?!外))")
_CAR_DAMAGE = re.compile(
    r"[\W嗯啊的了吧有点儿些小]|[就只]是|没|什么|明显|轻微|一|(?:我的?|对方的?)?车子?|[左右前后]{1,2}[边侧面方]|[损擦划刮]伤|受损|头部"
)


@dataclass(frozen=True, slots=True)
class Detail:
    kind: str
    party: int

    @property
    def key(self) -> str:
        return _KEYS[self.kind].format(self.party)

    @property
    def is_required(self) -> bool:
        """Without these nobody could follow the case up."""
        return self.party == 1 and self.kind in ("plate", "name", "phone")


_DETAILS = {detail.key: detail for detail in (Detail(kind, party) for party in (1, 2) for kind in _KEYS)}


def next_question(call: Call) -> str | None:
    """Put the first open question; None when there is none left."""
    _fill_last_four(call)
    state, count = call.state, parties(call.form)
    detail = next((each for each in _DETAILS.values() if each.party <= count and _is_open(call, each)), None)
    if detail is None:
        return None
    call.ask(detail.key)
    whose = script.WHOSE[detail.party]
    if state.partial:
        is_plate = detail.kind == "plate"
        return script.GO_ON_WITH_PLATE if is_plate else script.GO_ON_WITH_NUMBER.format(count=len(state.partial))
    known = call.values.get(detail.key)
    if known is not None and known != state.disputed.get(detail.key):
        state.plate_read_back = str(known)
        return script.CONFIRM_PLATE.format(whose=whose, plate="".join(filter(str.isalnum, str(known)))[:10])
    state.plate_read_back = ""
    return script.DETAIL_QUESTIONS[detail.kind].format(whose=whose)


def _is_open(call: Call, detail: Detail) -> bool:
    value, closed = call.values.get(detail.key), call.state.closed
    if detail.key in closed and closed[detail.key] == value:
        return False
    return value is None or detail.kind == "plate"


def _fill_last_four(call: Call) -> None:
    for key, detail in _DETAILS.items():
        if detail.kind in _LAST_FOUR_KEYS and key in call.values:
            last_four = "".join(filter(str.isalnum, str(call.values[key])))[-4:]
            source = Source.CALLER if key in call.changed else Source.SET_INFO
            call.put(_LAST_FOUR_KEYS[detail.kind].format(detail.party), last_four or None, source)


def is_car_damage(call: Call, words: str) -> bool:
    """Asked which part is damaged, 头部 or 轻微擦伤 speaks of the car. The two together may be a person's head."""
    detail = _DETAILS.get(call.state.asked)
    if detail is None or detail.kind != "part" or {"头", "伤"} <= set(words):
        return False
    return not _CAR_DAMAGE.sub("", words)


def hear(call: Call, words: str, reading: speech.Reading, heard: Heard) -> None:
    detail = _DETAILS[call.state.asked]
    if (answer := _hear_asides(call, detail, words, heard)) == words:
        _hear_answer(call, detail, words, reading, heard)
    elif answer and not speech.wants_restart(answer):  # a 不对 that is left over was about the aside
        _hear_answer(call, detail, answer, speech.Reading(), heard)
    if reading.agrees and not heard.lead:  # a yes to what was just noted is no answer, but it was understood
        heard.lead = script.OK


def _hear_asides(call: Call, asked: Detail, words: str, heard: Heard) -> str:
    """Take other details that the caller names, to give or to correct them. Returns the words that are left."""
    end = len(words)
    for label in reversed(list(_LABEL.finditer(words))):
        said = words[label.end() : end]
        is_wrong = bool(_CALLED_WRONG.match(said))
        detail = Detail(str(label.lastgroup), _PARTY_OF.get(label["whose"], asked.party))
        # The other driver may have taken the phone, or the caller may not be the driver: 我 and 他 can mean either.
        is_clear = detail.party == asked.party or is_wrong or label["whose"] == "对方"
        is_answer = detail == asked or (detail.kind == asked.kind and not is_clear)
        if not is_answer and ((value := _read_whole(call, detail, said)) or is_wrong):
            words = words[: label.start()] + words[end:]
            if is_clear and detail.party <= parties(call.form):
                _take_aside(call, detail, value, heard)
        end = label.start()
    return words


def _read_whole(call: Call, detail: Detail, said: str) -> str | None:
    if detail.kind in _LENGTHS:
        number = speech.read_digits(said)
        return number if _is_valid(call, detail, number) else None
    return speech.read_plate(said) if detail.kind == "plate" else speech.read_name(said)


def _take_aside(call: Call, detail: Detail, value: str | None, heard: Heard) -> None:
    heard.settled = True
    if not value:
        _reopen(call, detail)
    elif detail.kind == "plate":
        _take_plate(call, detail, value, heard)
    else:
        call.put(detail.key, value)


def _reopen(call: Call, detail: Detail) -> None:
    call.state.closed.pop(detail.key, None)
    call.put(detail.key, None)
    if detail.kind in _LAST_FOUR_KEYS:
        call.put(_LAST_FOUR_KEYS[detail.kind].format(detail.party), None)


def _hear_answer(call: Call, detail: Detail, words: str, reading: speech.Reading, heard: Heard) -> None:
    its_plate = Detail("plate", detail.party)
    plate_noted = call.state.closed.get(its_plate.key) if detail.kind == "part" else None
    if detail.kind == "plate":
        _hear_plate(call, detail, words, reading.agrees, heard)
    elif detail.kind in _LENGTHS:
        _hear_number(call, detail, words, heard)
    elif detail.kind == "part" and (plate := speech.read_plate(words)):  # it was just read back
        _take_plate(call, its_plate, plate, heard)
    elif value := speech.read_name(words) if detail.kind == "name" else _read_part(words):
        call.put(detail.key, value)
        heard.settled = True
    elif plate_noted and speech.wants_restart(words):
        _reopen(call, its_plate)
        heard.settled = True
    elif plate_noted and (plate := _longer_plate(str(plate_noted), words)):
        _take_plate(call, its_plate, plate, heard)
    may_yet_answer = reading.wants_to_wait or reading.wants_repeat
    if not (heard.settled or heard.lead or may_yet_answer or detail.is_required) and speech.does_not_know(words):
        if detail.key in call.state.disputed:
            call.put(detail.key, None)
        call.state.closed[detail.key] = call.values.get(detail.key)
        heard.settled, heard.lead = True, script.PASSED_OVER


def _read_part(words: str) -> str | None:
    return speech.read_damaged_part(f"车{words}" if words.startswith("头部") else words)


def _longer_plate(noted: str, words: str) -> str | None:
    """A new-energy plate looks whole one character before its end."""
    plate = speech.read_plate(noted + words) if len(words) <= 2 else None
    return plate if plate != speech.read_plate(noted) else None


def _take_plate(call: Call, detail: Detail, plate: str, heard: Heard) -> None:
    call.put(detail.key, plate)
    call.state.closed[detail.key] = plate
    heard.settled, heard.lead = True, script.PLATE_NOTED.format(plate=plate)


def _hear_plate(call: Call, detail: Detail, words: str, agrees: bool | None, heard: Heard) -> None:
    state = call.state
    so_far, read_back = state.partial + words, state.plate_read_back
    if plate := speech.read_plate(words) or speech.read_plate(so_far):
        _take_plate(call, detail, plate, heard)
    elif start := next(filter(_begins_a_plate, (words, so_far)), None):
        heard.settled |= start != state.partial
        state.partial, state.plate_read_back = start, ""
    elif read_back and agrees is not None:
        (state.closed if agrees else state.disputed)[detail.key] = read_back
        heard.settled = True
    else:
        state.partial = ""


def _begins_a_plate(words: str) -> bool:
    return len(words) <= _LONGEST_PLATE_START and any(speech.read_plate(words + rest) for rest in _PLATE_ENDINGS)


def _hear_number(call: Call, detail: Detail, words: str, heard: Heard) -> None:
    state, before = call.state, call.state.partial
    piece = speech.read_digits(words)
    if speech.wants_restart(words) or _is_valid(call, detail, piece):
        number = piece
    elif "不是" in words:  # 不是5是6 mends the end of the piece before
        number = speech.read_digits(f"{before}，{words}")
    elif len(before) >= _TELLING_START and piece.startswith(before) and not _is_valid(call, detail, before + piece):
        number = piece
    else:
        number = before + piece
    if detail.kind == "phone":
        number = number.removeprefix("86")
    state.partial = ""
    if _is_valid(call, detail, number):
        call.put(detail.key, number)
        heard.settled = True
    elif len(number) >= _LENGTHS[detail.kind]:
        state.bad_numbers += 1  # counted apart, since each piece of a wrong number is a turn that went well
        heard.lead = script.BAD_NUMBER
    else:
        heard.settled |= number != before
        state.partial = number


def _is_valid(call: Call, detail: Detail, number: str) -> bool:
    return speech.is_id_number(number, call.now.date()) if detail.kind == "id" else speech.is_phone_number(number)

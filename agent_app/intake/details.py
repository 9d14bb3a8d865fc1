"""Stage 3000: each party's plate, damaged part, name, ID number and phone. All of it is read by rules."""

from dataclasses import dataclass

from agent_app.intake import script, speech
from agent_app.intake.call import Call, Heard, parties
from sessions_app.records import Source

_KEYS = {"plate": "hphm{}", "part": "csbw{}", "name": "xm{}", "id": "driver{}ID", "phone": "driver{}Phonenumber"}
_LAST_FOUR_KEYS = {"id": "sfzmwh{}", "phone": "sjwh{}"}
_LENGTHS = {"id": 18, "phone": 11}
_LONGEST_PLATE_START = 30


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


def hear(call: Call, words: str, reading: speech.Reading, heard: Heard) -> None:
    detail = _DETAILS[call.state.asked]
    its_plate = Detail("plate", detail.party)
    if detail.kind == "plate":
        _hear_plate(call, detail, words, reading.agrees, heard)
    elif detail.kind in _LENGTHS:
        _hear_number(call, detail, words, heard)
    elif detail.kind == "part" and (plate := speech.read_plate(words)):  # it was just read back
        _take_plate(call, its_plate, plate, heard)
    elif value := speech.read_name(words) if detail.kind == "name" else speech.read_damaged_part(words):
        call.put(detail.key, value)
        heard.settled = True
    elif detail.kind == "part" and speech.wants_restart(words) and call.state.closed.get(its_plate.key):
        call.state.closed.pop(its_plate.key)
        call.put(its_plate.key, None)
        heard.settled = True
    may_yet_answer = reading.wants_to_wait or reading.wants_repeat
    if not (heard.settled or heard.lead or may_yet_answer or detail.is_required) and speech.does_not_know(words):
        if detail.key in call.state.disputed:
            call.put(detail.key, None)
        call.state.closed[detail.key] = call.values.get(detail.key)
        heard.settled, heard.lead = True, script.PASSED_OVER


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
        heard.settled, state.partial, state.plate_read_back = start != state.partial, start, ""
    elif read_back and agrees is not None:
        (state.closed if agrees else state.disputed)[detail.key] = read_back
        heard.settled = True
    else:
        state.partial = ""


def _begins_a_plate(words: str) -> bool:
    return len(words) <= _LONGEST_PLATE_START and any(speech.read_plate(words + "8" * rest) for rest in range(1, 6))


def _hear_number(call: Call, detail: Detail, words: str, heard: Heard) -> None:
    state, before = call.state, call.state.partial
    piece = speech.read_digits(words)
    if speech.wants_restart(words) or _is_valid(call, detail, piece):
        number = piece
    elif "不是" in words:  # 不是5是6 mends the end of the piece before
        number = speech.read_digits(f"{before}，{words}")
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
        state.partial, heard.settled = number, number != before


def _is_valid(call: Call, detail: Detail, number: str) -> bool:
    return speech.is_id_number(number, call.now.date()) if detail.kind == "id" else speech.is_phone_number(number)

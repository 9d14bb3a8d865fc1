"""The first half of a turn: what the caller's words settle, read by rules and, where they doubt, by the model."""

import dataclasses
import re

from agent_app.intake import details, script, stages
from agent_app.intake.call import Call, Form, Heard, forced_handoff
from agent_app.intake.header import Proposal
from agent_app.intake.speech import read_utterance
from agent_app.intake.stages import Handoff
from agent_app.intake.utterance import PHOTO_FAILED, PHOTO_TAKEN, Utterance
from sessions_app.records import Source

_PAUSE = re.compile(r"[，。！,.!\s]+")
_SHORT_CLAUSE = 12  # characters: too few to hold much beside the fact
_OBJECTION = re.compile(rf"^(?:(?:经过|原因)?(?:不对|不是|错了){{1,3}}{_PAUSE.pattern})+(?:经过是|原因是)?")


def apply_rules(call: Call, said: Utterance) -> Heard:
    reading, state = said.reading, call.state
    heard = Heard(facts=_usable_facts(call, said), wants_repeat=reading.wants_repeat)
    heard.settled = _merge(call, heard.facts, Source.CALLER)
    alarm = Handoff.REQUESTED if reading.wants_person else reading.hazard
    heard.handoff = Handoff(alarm) if alarm else None
    if call.stage.is_final or heard.handoff or forced_handoff(call.form):
        return heard

    if state.stage == stages.START:
        heard.waiting = reading.wants_to_wait or (state.greeted and reading.agrees is False and not heard.settled)
        heard.settled |= not heard.waiting and (bool(said.words) or not state.greeted)
    elif state.waiting and reading.agrees and not heard.settled and not said.report:
        heard.excused = heard.wants_repeat = True  # this 好了 ends the wait, and agrees to nothing
    else:
        _hear_answer(call, said, heard)
        heard.waiting = reading.wants_to_wait and not heard.settled
    heard.excused |= heard.waiting
    if heard.excused or (heard.wants_repeat and not heard.settled):
        heard.doubtful = False
    heard.lead = heard.lead or _lead(call, said, heard)
    return heard


def _hear_answer(call: Call, said: Utterance, heard: Heard) -> None:
    reading = said.reading
    if call.stage.is_photo and said.report in (PHOTO_TAKEN, PHOTO_FAILED):
        heard.photo_taken = said.report == PHOTO_TAKEN
        heard.settled |= heard.photo_taken
    elif said.words and call.state.stage == stages.DETAILS:
        details.hear(call, said.words, reading, heard)
    elif said.words:
        heard.settled |= _note_disputes(call, said)
        if call.state.asked in script.CHECKING and not (heard.settled or reading.wants_to_wait or reading.wants_repeat):
            heard.agrees = _agreement(call, said)
            heard.settled = heard.agrees is True or (heard.agrees is False and call.state.asked == script.READ_BACK)
        is_plain = heard.settled or (call.stage.is_photo and reading.agrees)
        heard.doubtful = reading.doubtful or not is_plain


def _note_disputes(call: Call, said: Utterance) -> bool:
    """What the caller calls wrong is asked again. Returns whether there was any."""
    reading, form = said.reading, call.form
    if call.state.asked == script.WHAT_IS_WRONG and not (reading.form or reading.disputed or reading.agrees):
        reading = read_utterance(f"{said.words.rstrip('。.')}不对", None, call.now)  # a bare 时间
    disputed = {key: form[key] for key in reading.disputed if key in form and key not in call.state.disputed}
    call.state.disputed |= disputed
    return bool(disputed)


def _agreement(call: Call, said: Utterance) -> bool | None:
    """对，还在现场 is a yes too: after the yes comes one clause, which only repeats the form."""
    reading, (opening, *rest) = said.reading, _PAUSE.split(said.words.rstrip("。.！!"))
    repeats = len(rest) == 1 and reading.form and reading.form.items() <= call.form.items() and not reading.doubtful
    if reading.agrees is None and repeats and read_utterance(opening, None, call.now).agrees:
        return True
    return reading.agrees


def _lead(call: Call, said: Utterance, heard: Heard) -> str:
    if heard.settled or heard.excused or heard.wants_repeat:
        return script.OK
    if said.too_long:
        return script.TOO_LONG
    if call.stage.is_photo:
        return script.PHOTO_FAILED if said.report == PHOTO_FAILED else script.NO_PHOTO_YET
    return script.NOT_CAUGHT if said.words else script.NOT_HEARD


def is_only_facts(call: Call, words: str, heard: Heard) -> bool:
    """Every clause is a short fact that the rules read, so a model would add nothing: the question is put again."""
    clauses = list(filter(None, _PAUSE.split(words)))
    readings = (read_utterance(clause, None, call.now) for clause in clauses)
    is_short = all(len(clause) <= _SHORT_CLAUSE for clause in clauses)
    if not (heard.settled and is_short):
        return False
    return all(each.form and each.form.keys() <= heard.facts.keys() and not each.doubtful for each in readings)


def apply_proposal(call: Call, by_rules: Heard, proposal: Proposal) -> Heard:
    """Add the model's reading to that of the rules. It overrules them only to report an injury."""
    facts = {key: value for key, value in proposal.form.items() if key not in by_rules.facts}
    if proposal.handoff is Handoff.INJURY:
        facts["has_injury"] = True
    settled = _merge(call, facts, Source.MODEL)
    agrees = by_rules.agrees
    if agrees is None and proposal.confirmed and call.state.asked in script.CHECKING:
        agrees = settled = True
    named = proposal.handoff if proposal.handoff is not Handoff.MODEL else forced_handoff(call.form) or Handoff.MODEL
    return dataclasses.replace(by_rules, settled=by_rules.settled or settled, agrees=agrees, handoff=named, lead="")


def _usable_facts(call: Call, said: Utterance) -> Form:
    reading = said.reading
    facts, form, asked = dict(reading.form), call.form, call.state.asked
    if call.stage.is_final:
        return {"has_injury": True} if reading.injury else {}
    if call.state.stage == stages.DETAILS:  # numbers and car parts must not pass for corrections
        if reading.injury and details.is_car_damage(call, said.words):
            return {}
        return {key: value for key, value in facts.items() if forced_handoff({key: value})}
    if form.get("has_injury"):  # set from outside, and no word of the caller's takes it back
        facts.pop("has_injury", None)
    if "accident_cause" in form and asked != "accident_cause":
        # Later answers often mention the collision again. Only a correction of the account itself replaces it.
        cause = facts.pop("accident_cause", None)
        is_correction = asked == script.WHAT_IS_WRONG or (asked == script.READ_BACK and not reading.doubtful)
        if cause and is_correction and not facts:
            facts["accident_cause"] = _OBJECTION.sub("", str(cause))
    return facts


def _merge(call: Call, facts: Form, source: Source) -> bool:
    """Returns whether a fact was new, or answered the question just put."""
    news = [key for key, value in facts.items() if call.put(key, value, source) or key == call.state.asked]
    return any(key != "vehicle_count" or facts[key] for key in news)

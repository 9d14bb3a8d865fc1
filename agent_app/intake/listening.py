"""The first half of a turn: what the caller's words settle, read by rules and, where they doubt, by the model."""

import dataclasses

from agent_app.intake import details, script, stages
from agent_app.intake.call import Call, Form, Heard, forced_handoff
from agent_app.intake.header import Proposal
from agent_app.intake.speech import read_utterance
from agent_app.intake.stages import Handoff
from agent_app.intake.utterance import PHOTO_FAILED, PHOTO_TAKEN, Utterance
from sessions_app.records import Source

_CHECKING = (script.READ_BACK, script.WHAT_IS_WRONG)


def apply_rules(call: Call, said: Utterance) -> Heard:
    reading, state = said.reading, call.state
    heard = Heard(facts=_usable_facts(call, reading.form), wants_repeat=reading.wants_repeat)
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
        details.hear(call, said.words, reading.agrees, heard)
    elif said.words:
        disputed = reading.disputed
        if call.state.asked == script.WHAT_IS_WRONG and not (reading.form or disputed or reading.agrees):
            disputed = read_utterance(f"{said.words.rstrip('。.')}不对", None, call.now).disputed  # a bare 时间
        form = call.form
        newly = {key: form[key] for key in disputed if key in form and key not in call.state.disputed}
        call.state.disputed |= newly
        heard.settled |= bool(newly)
        if call.state.asked in _CHECKING and not (heard.settled or reading.wants_to_wait or reading.wants_repeat):
            heard.agrees = reading.agrees
            heard.settled = heard.agrees is True or (heard.agrees is False and call.state.asked == script.READ_BACK)
        is_plain = heard.settled or (call.stage.is_photo and reading.agrees)
        heard.doubtful = reading.doubtful or not is_plain


def _lead(call: Call, said: Utterance, heard: Heard) -> str:
    if heard.settled or heard.excused or heard.wants_repeat:
        return script.OK
    if said.too_long:
        return script.TOO_LONG
    if call.stage.is_photo:
        return script.PHOTO_FAILED if said.report == PHOTO_FAILED else script.NO_PHOTO_YET
    return script.NOT_CAUGHT if said.words else script.NOT_HEARD


def apply_proposal(call: Call, by_rules: Heard, proposal: Proposal) -> Heard:
    """Add the model's reading to that of the rules. It overrules them only to report an injury."""
    facts = {key: value for key, value in proposal.form.items() if key not in by_rules.facts}
    if proposal.handoff is Handoff.INJURY:
        facts["has_injury"] = True
    settled = _merge(call, facts, Source.MODEL)
    agrees = by_rules.agrees
    if agrees is None and proposal.confirmed and call.state.asked in _CHECKING:
        agrees = settled = True
    named = proposal.handoff if proposal.handoff is not Handoff.MODEL else forced_handoff(call.form) or Handoff.MODEL
    return dataclasses.replace(by_rules, settled=by_rules.settled or settled, agrees=agrees, handoff=named, lead="")


def _usable_facts(call: Call, facts: Form) -> Form:
    if call.stage.is_final:
        return {"has_injury": True} if facts.get("has_injury") else {}
    if call.state.stage == stages.DETAILS:  # numbers and car parts must not pass for corrections
        return {key: value for key, value in facts.items() if forced_handoff({key: value})}
    form, asked = call.form, call.state.asked
    if form.get("has_injury"):  # set from outside, and no word of the caller's takes it back
        return {key: value for key, value in facts.items() if key != "has_injury"}
    others = {key: value for key, value in facts.items() if key != "accident_cause"}
    corrects_cause = asked in _CHECKING and others.items() <= form.items()
    # A later answer often mentions the collision again, and must not replace the account of it.
    return facts if "accident_cause" not in form or asked == "accident_cause" or corrects_cause else others


def _merge(call: Call, facts: Form, source: Source) -> bool:
    """Returns whether a fact was new, or answered the question just put."""
    news = [key for key, value in facts.items() if call.put(key, value, source) or key == call.state.asked]
    return any(key != "vehicle_count" or facts[key] for key in news)

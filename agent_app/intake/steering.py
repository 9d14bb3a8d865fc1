"""The second half of a turn: from the merged form, the next stage and its scripted line. No model has a say."""

from agent_app.intake import details, script, stages
from agent_app.intake.call import Call, Heard, forced_handoff, parties
from agent_app.intake.stages import STAGES, Handoff

MAX_MISSES = 3
_FIRST_PHOTO = {1: stages.ONE_VEHICLE, 2: stages.TWO_VEHICLES}


def move_on(call: Call, heard: Heard) -> str:
    """Advance the call, and return what to say."""
    state = call.state
    is_first, state.greeted, state.waiting = not state.greeted, True, heard.waiting
    if not heard.excused:
        state.misses = 0 if heard.settled else state.misses + 1
    if reason := _handoff(call, heard):
        call.enter(reason.stage)
        call.handoff = reason
    lead, line = ("", call.stage.says) if call.stage.is_final else (heard.lead, _next_line(call, heard))
    if not is_first:
        return lead + line
    greeting = STAGES[stages.START].says
    return line + greeting if reason is Handoff.INJURY else script.HELLO + greeting + line


def _handoff(call: Call, heard: Heard) -> Handoff | None:
    forced = forced_handoff(call.form)
    if forced is Handoff.INJURY and call.state.stage != stages.INJURED:
        return forced
    if call.stage.is_final:
        return None
    is_stuck = max(call.state.misses, call.state.bad_numbers) >= MAX_MISSES
    return heard.handoff or forced or (Handoff.NOT_UNDERSTOOD if is_stuck else None)


def _next_line(call: Call, heard: Heard) -> str:
    state = call.state
    if heard.waiting:
        return script.TAKE_YOUR_TIME
    if state.stage == stages.START:
        if not heard.settled:
            return script.ARE_YOU_READY
        call.enter(stages.QUESTIONS)
    if state.stage == stages.QUESTIONS:
        return _question(call, heard)
    if call.open_question or parties(call.form) != parties(state.read_back):
        call.enter(stages.QUESTIONS)  # the photos taken so far were for another case
        return script.FACTS_CHANGED + _question(call, heard)
    opening = ""
    if heard.photo_taken:
        call.enter(call.stage.leads_to[0])
        opening = call.stage.says
    if call.stage.is_photo:
        return call.stage.says
    state.reached_details = True
    if question := details.next_question(call):
        return opening + question
    call.enter(stages.DONE)
    return call.stage.says


def _question(call: Call, heard: Heard) -> str:
    state, form = call.state, call.form
    question = call.open_question
    # A yes counts only for the form that the caller heard, which set_info may have changed since.
    if not question and state.asked in script.CHECKING and form == state.read_back:
        if heard.agrees:
            call.enter(_FIRST_PHOTO[parties(form)])
            return call.stage.says
        if not heard.wants_repeat:
            question = script.WHAT_IS_WRONG if heard.agrees is False else script.READ_BACK
    if not question:
        call.ask(script.READ_BACK)
        state.read_back = form
        return script.read_back(call)
    is_retry = question == state.asked and state.misses
    call.ask(question)
    return script.QUESTIONS[question] + (script.HINTS.get(question, "") if is_retry else "")

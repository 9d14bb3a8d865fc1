"""The model's short text after the header. It goes out a clause at a time, each one checked first."""

import re
from collections.abc import Iterator
from datetime import datetime

from agent_app.intake import script, speech
from agent_app.llm.errors import ModelMisbehaved

MAX_REMARK = 200
_CLAUSE = re.compile(r"[^，。！？；,!?;]*[，。！？；,!?;]")
_TAG = re.compile("[<>＜＞]")
_MARKDOWN = re.compile(r"(?m)^\s*(?:[-+]|\d+\.)\s+|[*#`_~|\[\]\r\n]")
_MORNING = re.compile("凌晨|早[上晨]|清晨|上午")


class Remark:
    def __init__(self, accident_time: object) -> None:
        self.said = ""
        self.is_over = False  # the rest is not worth waiting for
        self._held = ""
        self._accident_time = str(accident_time)

    def add(self, piece: str) -> Iterator[str]:
        """The clauses that `piece` completes."""
        self._held += piece
        while not self.is_over and (clause := _CLAUSE.match(self._held, 0, MAX_REMARK)):
            self._held = self._held[clause.end() :]
            yield from self._release(clause[0])
        if not self.is_over:
            self._refuse_tags(self._held[:MAX_REMARK])
            self.is_over = len(self._held) >= MAX_REMARK

    def finish(self) -> Iterator[str]:
        return self.add("。")

    def _release(self, clause: str) -> Iterator[str]:
        self._refuse_tags(clause)
        clause = _MARKDOWN.sub("", clause).strip()
        text = self.said + clause
        if not all(self._supports(clock, text) for clock in speech.clock_times(text)):
            raise ModelMisbehaved("it named a clock time that the form does not support")
        if len(text) > MAX_REMARK or script.ASSIGNS_FAULT.search(clause):
            self.is_over = True
        elif len(clause) > 1:
            self.said = text
            yield clause

    @staticmethod
    def _refuse_tags(text: str) -> None:
        if _TAG.search(text):
            raise ModelMisbehaved("it wrote a tag after the header")

    def _supports(self, clock: tuple[int, int], text: str) -> bool:
        try:
            moment = datetime.fromisoformat(self._accident_time)
            known = [(moment.hour, moment.minute)]
        except ValueError:
            known = speech.clock_times(self._accident_time)  # set_info takes any text
        hour, minute = clock
        return clock in known or (not _MORNING.search(text) and ((hour + 12) % 24, minute) in known and hour <= 12)

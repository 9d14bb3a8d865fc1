"""Put the rules together: everything that one utterance settles beyond doubt."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from . import signals
from .answers import read_agreement, read_disputed, without_closing_apology, without_musing
from .cause import describes_collision
from .finding import Finding
from .injury import read_injury
from .non_motor import read_non_motor
from .parties import lists_a_bicycle
from .patterns import compile_rules
from .scene import read_on_scene
from .text import normalise
from .times import find_time
from .vehicle_count import read_vehicle_count


@dataclass(frozen=True, slots=True)
class Reading:
    form: dict[str, bool | int | str] = field(default_factory=dict)
    """The form keys settled beyond doubt."""
    injury: bool = False
    """Any injury, pain or danger to life, whatever was asked."""
    wants_person: bool = False
    hazard: signals.Hazard | None = None
    """None beside an injury, which outranks it: what cannot move may then be a person."""
    wants_to_wait: bool = False
    wants_repeat: bool = False
    agrees: bool | None = None
    """A yes or no to a read-back, a plate or "ready?"."""
    disputed: tuple[str, ...] = ()
    """Form keys called wrong with no new value given."""
    doubtful: bool = False
    """It may speak of an injury or a form fact in a way that the rules could not read."""


def warm_up() -> None:
    """Compile the rules now, so that no caller waits for that on the event loop."""
    compile_rules()


def read_utterance(text: str, asked: str | None, now: datetime) -> Reading:
    """Read what the caller said. `asked` is the form key of the question just put; `now` is naive China time."""
    said = normalise(text)
    if not said:
        return Reading()
    facts = without_closing_apology(without_musing(said))
    findings: dict[str, Finding[Any]] = {
        "has_injury": read_injury(facts, asked == "has_injury"),
        "has_non_motor_vehicle_hit": read_non_motor(facts, asked == "has_non_motor_vehicle_hit"),
        "accident_time": find_time(facts, now, asked == "accident_time"),
        "is_on_scene": read_on_scene(facts, asked == "is_on_scene"),
        "vehicle_count": read_vehicle_count(facts, asked == "vehicle_count"),
    }
    if asked == "vehicle_count" and lists_a_bicycle(facts):
        findings["has_non_motor_vehicle_hit"] = Finding(True)
    form = {key: finding.value for key, finding in findings.items() if finding.value is not None}
    if "accident_time" in form:
        form["accident_time"] = form["accident_time"].isoformat(" ", "minutes")
    if describes_collision(said, asked == "accident_cause"):
        form["accident_cause"] = " ".join(text.split())
    injury = form.get("has_injury") is True
    return Reading(
        form=form,
        injury=injury,
        wants_person=signals.wants_person(said),
        hazard=None if injury else signals.read_hazard(said),
        wants_to_wait=signals.wants_to_wait(said),
        wants_repeat=signals.wants_repeat(said),
        agrees=read_agreement(said),
        disputed=tuple(key for key in read_disputed(said) if key not in form),
        doubtful=any(finding.doubtful for finding in findings.values()) or (asked is not None and asked not in form),
    )

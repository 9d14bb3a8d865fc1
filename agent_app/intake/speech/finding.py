"""What one rule made of an utterance."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Finding(Generic[T]):
    value: T | None = None
    doubtful: bool = False


NOTHING: Finding[Any] = Finding()
"""The utterance does not speak of this fact."""
DOUBT: Finding[Any] = Finding(doubtful=True)
"""It may speak of this fact, in a way that the rule cannot read."""
MOST_MENTIONS = 10
"""A fact mentioned more often than this is in doubt, and weighing each mention would hold up other calls."""

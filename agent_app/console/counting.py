"""Feeds the figures from the service's announcements."""

from typing import Any

from agent_app.console import metrics
from sessions_app import signals
from sessions_app.records import Changes, TurnRecord


def _count_turn(record: TurnRecord, changes: Changes | None, **_: Any) -> None:
    metrics.observe(record)


def _count_refused_key(key: str, **_: Any) -> None:
    metrics.REFUSED_KEYS.inc()


def start() -> None:
    """Only a server counts: the turns that a command runs are no customer's."""
    signals.turn_ended.connect(_count_turn)
    signals.key_refused.connect(_count_refused_key)

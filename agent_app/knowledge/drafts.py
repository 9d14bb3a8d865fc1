"""A document before it is stored, and a file before it is loaded."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Draft:
    title: str
    content: str
    category: str = ""
    source: str = ""


@dataclass
class Reading:
    """What a file holds."""

    drafts: list[Draft] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """Each row, sheet or page that gave nothing, with the reason."""


class UnreadableFile(Exception):
    """Its text gives the cause and the remedy, without the file's name."""

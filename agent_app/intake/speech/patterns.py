"""How the rules' regular expressions are put together."""

import re
from typing import Any, cast


def any_of(words: str) -> str:
    """A group matching any of the space-separated pieces, the longest first."""
    return "(?:" + "|".join(sorted(words.split(), key=len, reverse=True)) + ")"


def rule(*alternatives: str) -> re.Pattern[str]:
    """A pattern for any of the alternatives, compiled on first use: a worker that takes no call pays for none."""
    return cast("re.Pattern[str]", _Uncompiled("|".join(alternatives)))


class _Uncompiled:
    def __init__(self, pattern: str) -> None:
        self.pattern = pattern

    def __getattr__(self, name: str) -> Any:
        member = getattr(re.compile(self.pattern), name)
        setattr(self, name, member)
        return member

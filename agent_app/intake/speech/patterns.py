"""How the rules' regular expressions are put together."""

import re
from functools import cached_property
from typing import Any, cast

_RULES: list["_Rule"] = []


def any_of(words: str) -> str:
    """A group matching any of the space-separated pieces, the longest first."""
    return "(?:" + "|".join(sorted(words.split(), key=len, reverse=True)) + ")"


def rule(*alternatives: str) -> re.Pattern[str]:
    """A pattern for any of the alternatives, compiled on first use: a command that takes no call pays for none."""
    _RULES.append(_Rule("|".join(alternatives)))
    return cast("re.Pattern[str]", _RULES[-1])


def compile_rules() -> list[re.Pattern[str]]:
    return [each.compiled for each in _RULES]


class _Rule:
    def __init__(self, pattern: str) -> None:
        self.pattern = pattern

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern)

    def __getattr__(self, name: str) -> Any:
        member = getattr(self.compiled, name)
        setattr(self, name, member)
        return member

"""The named model settings: assistant, intake, summary and fallback."""

from dataclasses import dataclass
from functools import cache, cached_property

from django.conf import settings

from sessions_app.records import Json


@dataclass(frozen=True, eq=False)
class Profile:
    name: str
    api_base: str
    api_key: str
    model: str
    temperature: float | None
    max_tokens: int | None
    max_tokens_name: str
    extra_body: Json
    stream_usage: bool
    reasoning_placeholder: bool | None
    context_budget: int  # characters of messages; a token is one or more in any language that we serve
    timeout: float
    max_retries: int
    retry_backoff: float

    def __repr__(self) -> str:
        return f"<Profile {self.name}>"

    @cached_property
    def needs_reasoning(self) -> bool:
        """Whether every earlier assistant message must carry `reasoning_content`."""
        if self.reasoning_placeholder is None:
            return "deepseek" in f"{self.api_base} {self.model}".lower()
        return self.reasoning_placeholder

    @cached_property
    def parameters(self) -> Json:
        """What every request holds: only what was configured."""
        optional = {
            "temperature": self.temperature,
            self.max_tokens_name: self.max_tokens,
            "stream_options": {"include_usage": True} if self.stream_usage else None,
        }
        chosen = {name: value for name, value in optional.items() if value is not None}
        return {"model": self.model} | chosen | self.extra_body | {"stream": True}


@cache
def chain(name: str) -> tuple[Profile, ...]:
    """The profiles to try for a job, in order. Empty when there is no model."""
    names = dict.fromkeys((name, "fallback"))
    return tuple(Profile(each, **settings.LLM_PROFILES[each]) for each in names if each in settings.LLM_PROFILES)


def context_budget(name: str) -> int:
    """The size of prompt that fits whichever profile ends up answering."""
    return min((profile.context_budget for profile in chain(name)), default=24_000)

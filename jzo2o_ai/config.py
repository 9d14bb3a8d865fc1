"""Reads and checks what the operator sets, in the environment or in `.env`. See docs/configuration.md."""

import os
import re
import secrets
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from dotenv import dotenv_values
from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    HttpUrl,
    IPvAnyNetwork,
    Json,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

CHECKOUT = Path(__file__).resolve().parent.parent
# Never the current folder: a command must find the server's data wherever it is typed.
HOME = CHECKOUT if (CHECKOUT / "manage.py").exists() else user_data_path("jzo2o-ai")
PROFILES = ("assistant", "intake", "summary", "fallback")

Item = TypeVar("Item")
Checked = TypeVar("Checked", bound=BaseModel)


def _items(text: str) -> list[str]:
    return [] if text.lower() == "none" else text.replace("，", ",").replace(",", " ").split()


def _base_url(text: str) -> str:
    if not re.fullmatch(r"(?i)https?://[^/?#@\s]+(/[^?#\s]*)?", text):
        raise ValueError("must be like https://host/v1, with no user name, query or space")
    HttpUrl(text)
    return text.rstrip("/").removesuffix("/chat/completions").removesuffix("/embeddings")


def _secret(text: str) -> str:
    if not re.fullmatch(r"[!-~]*", text):  # it goes into a header
        raise ValueError("must be ASCII letters, digits and punctuation, with no space")
    return text


def _host_name(text: str) -> str:
    """The name alone, from an address as people copy it: a scheme or a port would never match."""
    if text.count(":") > 1 and not re.search(r"[\[/]", text):
        return f"[{text}]"
    return re.sub(r"^\w+://|(:\d+)?(/\D.*|/)?$", "", text)


Listed = Annotated[list[Item], BeforeValidator(_items)]
BaseUrl = Annotated[str, AfterValidator(_base_url)]
Secret = Annotated[str, AfterValidator(_secret)]


class Section(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Service(Section):
    server_host: str = "127.0.0.1"
    server_port: int = Field(8000, ge=1, le=65535)
    data_dir: Path = HOME / "data"
    debug: bool = False
    log_level: Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR"], BeforeValidator(str.upper)] = "INFO"
    secret_key: str = ""

    service_token: Secret = ""
    trusted_networks: Listed[IPvAnyNetwork] | None = None
    trusted_proxies: Listed[IPvAnyNetwork] = []
    allowed_hosts: Listed[Annotated[str, AfterValidator(_host_name)]] = []

    database_url: str = ""
    database_pool_size: PositiveInt = 4
    redis_url: str = ""

    turn_timeout: PositiveFloat = 280
    intake_turn_timeout: PositiveFloat = 20
    summary_timeout: PositiveFloat = 170
    tool_timeout: PositiveFloat = 20
    heartbeat_interval: PositiveFloat = 20
    session_wait_timeout: PositiveFloat = 60
    shutdown_grace: NonNegativeFloat = 25
    max_running_turns: PositiveInt = 1000

    remote_tools: Listed[str] | None = None
    extra_fields: Listed[str] = []
    intake_handoff_vehicles: int = Field(3, ge=2)
    intake_handoff_non_motor: bool = True
    intake_handoff_off_scene: bool = True


class Endpoint(Section):
    api_base: BaseUrl
    api_key: Secret = ""
    model: str


class Embedding(Endpoint):
    timeout: PositiveFloat = 10


class ChatModel(Endpoint):
    temperature: NonNegativeFloat | None = None
    max_tokens: PositiveInt | None = None
    max_tokens_name: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    extra_body: Json[dict[str, Any]] = {}
    stream_usage: bool = False
    reasoning_placeholder: bool | None = None
    context_budget: int = Field(24_000, ge=2_000)
    timeout: PositiveFloat = 60
    max_retries: NonNegativeInt = 3
    retry_backoff: NonNegativeFloat = 1


def read_environment() -> dict[str, str]:
    """The environment over the `.env` file. An empty value counts as not set."""
    named = os.environ.get("ENV_FILE")
    if named is None:
        path = next((path for path in (Path(".env"), HOME / ".env") if path.is_file()), None)
    else:
        path = Path(named) if named else None
    from_file: dict[str, str | None] = {}
    if path:
        try:
            with path.open(encoding="utf-8-sig") as file:
                from_file = dotenv_values(stream=file, interpolate=False)
        except (OSError, UnicodeError) as error:
            raise ImproperlyConfigured(f"ENV_FILE: cannot read {path} as UTF-8 text: {error}") from None
    return {name: value.strip() for name, value in (from_file | os.environ).items() if value and value.strip()}


def checked(section: type[Checked], environment: dict[str, str], *prefixes: str) -> Checked:
    """Fill a section from the variables with these prefixes; a later prefix overrides an earlier one."""
    variables = {
        field: name
        for prefix in prefixes
        for field in section.model_fields
        if (name := prefix + field.upper()) in environment
    }
    try:
        return section.model_validate({field: environment[name] for field, name in variables.items()})
    except ValidationError as error:
        fault = error.errors()[0]
        field = str(fault["loc"][0])
        # The value is left out, since it may be a key.
        reason = "must be set too" if fault["type"] == "missing" else fault["msg"].removeprefix("Value error, ")
        raise ImproperlyConfigured(f"{variables.get(field, prefixes[-1] + field.upper())}: {reason}") from None


def _is_set(environment: dict[str, str], prefix: str, *names: str) -> bool:
    return any(prefix + name in environment for name in names)


def _host(url: str) -> str | None:
    try:
        return urlsplit(url).hostname
    except ValueError:
        return None  # `checked` names the fault


def model_profiles(environment: dict[str, str]) -> dict[str, dict[str, Any]]:
    """The profiles that have a model, by name."""
    shared = _is_set(environment, "LLM_", "API_BASE", "API_KEY")
    # First the shared settings alone, so that a wrong one is named even if no profile uses it.
    optional = {"LLM_MODEL": "any"} | ({} if shared else {"LLM_API_BASE": "http://unused"})
    checked(ChatModel, optional | environment, "LLM_")
    profiles = {}
    for name in PROFILES:
        prefix = f"LLM_{name.upper()}_"
        has_own_endpoint = _is_set(environment, prefix, "API_BASE", "API_KEY")
        inherits = shared and (name != "fallback" or _is_set(environment, prefix, "MODEL"))
        if not (has_own_endpoint or inherits):
            continue
        visible = dict(environment)
        if prefix + "API_BASE" in visible and _host(visible[prefix + "API_BASE"]) != _host(
            visible.get("LLM_API_BASE", "")
        ):
            visible.pop("LLM_API_KEY", None)  # one provider's key never goes to another
        if "LLM_MODEL" not in visible and prefix + "MODEL" not in visible:
            raise ImproperlyConfigured(f"{prefix if has_own_endpoint else 'LLM_'}MODEL: must be set too")
        profiles[name] = checked(ChatModel, visible, "LLM_", prefix).model_dump()
    return profiles


def embedding_endpoint(environment: dict[str, str]) -> dict[str, Any] | None:
    if not _is_set(environment, "EMBEDDING_", "API_BASE", "API_KEY"):
        return None
    return checked(Embedding, environment, "EMBEDDING_").model_dump()


def stored_secret_key(data_dir: Path) -> str:
    path = data_dir / "secret_key"
    if not path.exists():
        draft = data_dir / f"secret_key.{secrets.token_hex(4)}"
        draft.touch(mode=0o600)
        draft.write_text(secrets.token_urlsafe(50))
        try:
            os.link(draft, path)  # unlike a rename, it fails if a worker starting beside us was first
        except FileExistsError:
            pass
        finally:
            draft.unlink()
    return path.read_text().strip()

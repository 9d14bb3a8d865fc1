"""Keeps the developer's own settings away from what is tested."""

import os

from jzo2o_ai.config import Service


def is_own_setting(name):
    return name.lower() in Service.model_fields or name.startswith(("LLM_", "EMBEDDING_", "OPENAI_", "LANGSMITH_"))


def clean_environment(**settings):
    inherited = {name: value for name, value in os.environ.items() if not is_own_setting(name)}
    return inherited | {"ENV_FILE": ""} | {name: str(value) for name, value in settings.items()}

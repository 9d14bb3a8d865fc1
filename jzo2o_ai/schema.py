"""Where the OpenAPI schema departs from drf-spectacular's defaults."""

import inspect
from typing import Any

from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema


class Generator(SchemaGenerator):
    """Describes the API's routes, which are not in ROOT_URLCONF."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options | {"urlconf": "jzo2o_ai.api_urls"})


class Schema(AutoSchema):
    def get_description(self) -> str:  # type: ignore[override]
        """Never a base class's docstring, which is written for us and not for callers."""
        return inspect.cleandoc(type(self.view).__doc__ or "")

    def _get_request_body(self, direction: Any = "request") -> Any:
        """/delete_session takes a body with DELETE too, which OpenAPI 3.1 allows."""
        method = self.method
        if self.path == "/delete_session":
            self.method = "POST"
        try:
            return super()._get_request_body(direction)
        finally:
            self.method = method

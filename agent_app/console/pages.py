"""What the console's own pages share with the admin's."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django_stubs_ext import StrOrPromise

VIEW = "sessions_app.view_session"
CHANGE = "sessions_app.change_session"
CLEAR = "sessions_app.clear_session"
REVEAL = "sessions_app.reveal_session"
USE_API = "sessions_app.use_api"


def require(request: HttpRequest, *permissions: str) -> None:
    if not request.user.has_perms(permissions):
        raise PermissionDenied


def page(request: HttpRequest, template: str, title: StrOrPromise, **context: Any) -> TemplateResponse:
    from agent_app.console.site import site  # which imports every page

    return TemplateResponse(
        request, f"console/{template}.html", site.each_context(request) | context | {"title": title}
    )

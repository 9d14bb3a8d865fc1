"""What the console's pages share: permissions, the frame, and the manners of a list."""

import re
from typing import Any, ClassVar, TypeVar

from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.views.main import ERROR_FLAG
from django.core.exceptions import PermissionDenied, SuspiciousOperation
from django.db.models import IntegerField, Model
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

Row = TypeVar("Row", bound=Model)
MAX_SEARCH = 500  # characters: each word deepens the query, and SQLite stops at 1,000

VIEW = "sessions_app.view_session"
CHANGE = "sessions_app.change_session"
CLEAR = "sessions_app.clear_session"
REVEAL = "sessions_app.reveal_session"
USE_API = "sessions_app.use_api"


def require(request: HttpRequest, *permissions: str) -> None:
    if not request.user.has_perms(permissions):
        raise PermissionDenied


def is_row_id(text: str) -> bool:
    return bool(re.fullmatch("[0-9]{1,18}", text))


def page(request: HttpRequest, template: str, title: StrOrPromise, **context: Any) -> TemplateResponse:
    from agent_app.console.site import site  # which imports every page

    return TemplateResponse(
        request, f"console/{template}.html", site.each_context(request) | context | {"title": title}
    )


class ListPage(admin.ModelAdmin[Row]):
    heading: ClassVar[StrOrPromise]
    introduction: ClassVar[StrOrPromise] = ""
    filter_parameters: ClassVar[tuple[str, ...]] = ()
    change_list_template = "console/list.html"
    show_facets = admin.ShowFacets.NEVER

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if list(request.GET) == [ERROR_FLAG] and request.method == "GET":  # Django has dropped every filter, silently
            messages.warning(request, _("A filter or the page number was not valid, so this list is not filtered."))
        return super().changelist_view(request, {"title": self.heading, "introduction": self.introduction})

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Django takes any look-up from the address, and `?fields__icontains=` would spell out a masked value."""
        return lookup in self.filter_parameters

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> Any:
        return super().get_search_results(request, queryset, search_term[:MAX_SEARCH])

    def response_action(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse | None:
        is_id = is_row_id if isinstance(self.opts.pk, IntegerField) else str.isalnum
        if not all(map(is_id, request.POST.getlist(ACTION_CHECKBOX_NAME))):
            raise SuspiciousOperation("A selected row has no valid id")
        return super().response_action(request, *args, **kwargs)

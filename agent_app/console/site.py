"""The admin site: its pages and its menu. Only the URLs import it, so a worker that serves no staff never loads it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Group, User
from django.core.exceptions import PermissionDenied, SuspiciousOperation
from django.http import Http404, HttpRequest
from django.shortcuts import redirect, render
from django.urls import URLPattern, URLResolver, path, reverse
from django.utils.translation import gettext_lazy as _
from django.views.i18n import set_language

from agent_app.console import account_pages, audit, home, knowledge, model_check, pages, playground
from agent_app.console.sessions.admin import SessionAdmin
from agent_app.knowledge.models import Document, Synonym, UnansweredQuestion
from sessions_app.models import Session

MENU = (
    (_("Overview"), "index", ""),
    (_("Sessions"), "sessions_app_session_changelist", pages.VIEW),
    (_("Playground"), "playground", pages.USE_API),
    (_("Documents"), "knowledge_document_changelist", "knowledge.view_document"),
    (_("Synonyms"), "knowledge_synonym_changelist", "knowledge.view_synonym"),
    (_("Try a search"), "knowledge_search", "knowledge.view_document"),
    (_("Unanswered questions"), "knowledge_unansweredquestion_changelist", "knowledge.view_unansweredquestion"),
    (_("Staff log"), "admin_logentry_changelist", "admin.view_logentry"),
    (_("Accounts"), "auth_user_changelist", "auth.view_user"),
    (_("Groups"), "auth_group_changelist", "auth.view_group"),
)


class Console(admin.AdminSite):
    site_header = site_title = _("jzo2o-ai console")
    site_url = None
    enable_nav_sidebar = False

    def get_urls(self) -> list[URLPattern | URLResolver]:
        routes: list[tuple[str, Any, str]] = [
            ("model-check/", model_check.check_models, "model_check"),
            ("playground/", playground.assistant, "playground"),
            ("playground/intake/", playground.intake, "playground_intake"),
            ("playground/tool/", playground.run_sample_tool, "playground_tool"),
            ("playground/markdown/", playground.render_answer, "playground_markdown"),
            ("knowledge/search/", knowledge.try_search, "knowledge_search"),
            ("knowledge/document/upload/", knowledge.upload, "knowledge_upload"),
        ]
        own = [path(route, self.admin_view(view), name=name) for route, view, name in routes]
        return [path("language/", set_language, name="language"), *own, *super().get_urls()]

    def admin_view(self, view: Callable[..., Any], cacheable: bool = False) -> Any:
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
            if "%00" in request.get_full_path():  # PostgreSQL fails a query that holds one
                raise SuspiciousOperation("The address holds a NUL character")
            try:
                return view(request, *args, **kwargs)
            except (PermissionDenied, Http404) as refusal:  # Django would leave out the menu, and log a traceback
                status = 404 if isinstance(refusal, Http404) else 403
                return render(request, f"{status}.html", self.each_context(request), status=status)

        return super().admin_view(guarded, cacheable)

    def index(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return home.home(request)

    def app_index(self, request: HttpRequest, app_label: str, extra_context: Any = None) -> Any:
        return redirect("admin:index")

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        allowed = [(name, route) for name, route, needs in MENU if not needs or request.user.has_perm(needs)]
        menu = {reverse(f"admin:{route}"): name for name, route in allowed}
        here = max((url for url in menu if request.path.startswith(url)), key=len, default="")
        return super().each_context(request) | {"menu": menu, "menu_here": here}


site = Console()
site.register(Session, SessionAdmin)
site.register(Document, knowledge.DocumentAdmin)
site.register(Synonym, knowledge.SynonymAdmin)
site.register(UnansweredQuestion, knowledge.UnansweredAdmin)
site.register(LogEntry, audit.StaffLogAdmin)
site.register(User, account_pages.AccountAdmin)
site.register(Group, account_pages.GroupAdmin)

"""The pages: the admin, which signs its own users in, and the API's documentation."""

from django.urls import path
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerView

from agent_app.console.site import site

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/", site.urls),
    path("docs", SpectacularSwaggerView.as_view(url_name="schema")),
    path("schema", SpectacularAPIView.as_view(), name="schema"),
]

"""The API. Every route but /health is behind the access check."""

from django.urls import include, path

from agent_app.console.metrics import Metrics
from agent_app.http.completions import Completions
from agent_app.http.health import Health, Ready

urlpatterns = [
    path("health", Health.as_view()),
    path("ready", Ready.as_view()),
    path("metrics", Metrics.as_view()),
    path("chat/completions", Completions.as_view()),
    path("knowledge/", include("agent_app.knowledge.urls")),
]

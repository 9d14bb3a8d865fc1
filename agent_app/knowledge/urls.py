from django.urls import path

from agent_app.knowledge import views

urlpatterns = [
    path("documents", views.DocumentsView.as_view()),
    path("documents/<str:document_id>", views.DocumentView.as_view()),
    path("search", views.SearchView.as_view()),
]

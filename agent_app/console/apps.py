from django.apps import AppConfig


class ConsoleConfig(AppConfig):
    name = "agent_app.console"

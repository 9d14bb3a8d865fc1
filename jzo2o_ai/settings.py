"""Django's settings. The apps read these, never the environment."""

from datetime import timedelta
from ipaddress import ip_network
from pathlib import Path
from urllib.request import getproxies

import django_stubs_ext
from django.core.exceptions import ImproperlyConfigured

from jzo2o_ai import backends, config

django_stubs_ext.monkeypatch()  # lets annotations subscript Django's generic classes

_environment = config.read_environment()
_service = config.checked(config.Service, _environment, "")

# The server

SERVER_HOST = _service.server_host.strip("[]")
SERVER_PORT = _service.server_port
DEBUG = _service.debug
DATA_DIR = _service.data_dir.expanduser().resolve()
try:
    DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    SECRET_KEY = _service.secret_key or config.stored_secret_key(DATA_DIR)
except OSError as _error:
    raise ImproperlyConfigured(f"DATA_DIR: cannot write to {DATA_DIR}: {_error.strerror}") from None
SHUTDOWN_GRACE = _service.shutdown_grace
DATA_UPLOAD_MAX_MEMORY_SIZE = None  # jzo2o_ai.server limits bodies, and says so to the caller

# Access

SERVICE_TOKEN = _service.service_token
_by_default = [] if SERVICE_TOKEN else [ip_network("127.0.0.0/8"), ip_network("::1")]
TRUSTED_NETWORKS = tuple(_by_default if _service.trusted_networks is None else _service.trusted_networks)
TRUSTED_PROXIES = tuple(_service.trusted_proxies)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *_service.allowed_hosts]
if SERVER_HOST not in ("0.0.0.0", "::"):
    ALLOWED_HOSTS.append(f"[{SERVER_HOST}]" if ":" in SERVER_HOST else SERVER_HOST)

# Storage

DATABASES = {"default": backends.database(_service.database_url, DATA_DIR)}
DATABASE_POOL_SIZE = _service.database_pool_size
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
REDIS_URL = _service.redis_url
CHANNEL_LAYERS = backends.channel_layers(REDIS_URL)
SESSION_WAIT_TIMEOUT = _service.session_wait_timeout
EXTRA_FIELDS = _service.extra_fields

# Conversations

LLM_PROFILES = config.model_profiles(_environment)
EMBEDDING = config.embedding_endpoint(_environment)
OUTBOUND_PROXIES = getproxies()
REMOTE_TOOLS = _service.remote_tools
TURN_TIMEOUT = _service.turn_timeout
SUMMARY_TIMEOUT = _service.summary_timeout
TOOL_TIMEOUT = _service.tool_timeout
HEARTBEAT_INTERVAL = _service.heartbeat_interval
MAX_RUNNING_TURNS = _service.max_running_turns
INTAKE_TURN_TIMEOUT = _service.intake_turn_timeout
INTAKE_HANDOFF_VEHICLES = _service.intake_handoff_vehicles
INTAKE_HANDOFF_NON_MOTOR = _service.intake_handoff_non_motor
INTAKE_HANDOFF_OFF_SCENE = _service.intake_handoff_off_scene

# The API

REST_FRAMEWORK: dict[str, object] = {
    # jzo2o_ai.access has decided before a view runs.
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_PERMISSION_CLASSES": [],
    "UNAUTHENTICATED_USER": None,
    "DEFAULT_SCHEMA_CLASS": "jzo2o_ai.schema.Schema",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "jzo2o-ai",
    "VERSION": "0.1.0",
    "DESCRIPTION": "† marks this project's reading, where the callers' own definition is not published: check it.",
    "OAS_VERSION": "3.1.0",  # the dialect of JSON Schema that pydantic writes
    "SCHEMA_PATH_PREFIX": "/",
    "APPEND_COMPONENTS": {"securitySchemes": {"SERVICE_TOKEN": {"type": "http", "scheme": "bearer"}}},
    "SECURITY": [{"SERVICE_TOKEN": []}, {}],  # a caller in TRUSTED_NETWORKS needs none
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None, "defaultModelsExpandDepth": 0},
    "DEFAULT_GENERATOR_CLASS": "jzo2o_ai.schema.Generator",
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

# Django

INSTALLED_APPS = [
    "jzo2o_ai",
    "agent_app",
    "agent_app.console",
    "agent_app.knowledge",
    "sessions_app",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
ASGI_APPLICATION = "jzo2o_ai.asgi.application"
# The pages. API routes are in jzo2o_ai.api_urls, out of reach of anything that skips the access check.
ROOT_URLCONF = "jzo2o_ai.urls"
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"
SERVESTATIC_USE_FINDERS = True  # no collectstatic step
LANGUAGE_CODE = "en"
LANGUAGES = [("zh-hans", "简体中文"), ("en", "English")]
TIME_ZONE = "Asia/Shanghai"
USE_TZ = True

# The staff console

AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_REDIRECT_URL = "admin:index"
LOGOUT_REDIRECT_URL = "admin:login"
LANGUAGE_COOKIE_AGE = 365 * 86_400
LOCALE_PATHS = [Path(__file__).resolve().parents[1] / "agent_app/console/locale"]  # one catalogue for all the apps
# By name and address together, so that a stranger cannot lock the real owner out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_TEMPLATE = "console/locked_out.html"
SILENCED_SYSTEM_CHECKS = ["models.W037"]  # MySQL has no partial indexes, and builds whole ones instead

# Logs

_secrets = [SERVICE_TOKEN, *(endpoint["api_key"] for endpoint in (*LLM_PROFILES.values(), EMBEDDING) if endpoint)]
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"safe": {"()": "sessions_app.logs.SafeFormatter", "secrets": _secrets}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "safe"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        **{name: {"level": _service.log_level} for name in ("jzo2o_ai", "agent_app", "sessions_app")},
    },
}

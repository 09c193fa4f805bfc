"""Django settings. What a deployment changes comes from WRB_* variables: see docs/operations.md."""

import os
import warnings
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from wrb_web.discovery import SOURCE_ROOT, app_names
from wrb_web.home import IN_CHECKOUT, lasting_secret, open_home
from wrb_web.launcher.addresses import database_settings


def _package_folder(name: str) -> Path:
    """Found without importing the package, which would take seconds."""
    spec = find_spec(name)
    assert spec and spec.origin, f"{name} is not installed"
    return Path(spec.origin).parent


WRB_HOME = open_home()
WRB_STORE_URL = os.environ.get("WRB_STORE_URL") or str(WRB_HOME / "store")
WRB_DATABASE_URL = os.environ.get("WRB_DATABASE_URL")
WRB_BROKER_URL = os.environ.get("WRB_BROKER_URL")
WRB_PUBLIC_URL = os.environ.get("WRB_PUBLIC_URL", "").rstrip("/")
WRB_LOG_LEVEL = os.environ.get("WRB_LOG_LEVEL", "WARNING").upper()
WRB_API_RATES = {
    "calls": os.environ.get("WRB_CALL_RATE", "6000/minute"),
    "runs": os.environ.get("WRB_RUN_RATE", "120/hour"),
}
WRB_CALLS_AT_ONCE = int(os.environ.get("WRB_CALLS_AT_ONCE", "3"))
# An empty address switches that archive off.
WRB_ARCHIVE_URLS = {
    "buckets": os.environ.get("WRB_BUCKET_URL", "https://{bucket}.s3.amazonaws.com"),
    "iem": os.environ.get("WRB_IEM_URL", "https://mesonet.agron.iastate.edu"),
    "mtarchive": os.environ.get("WRB_MTARCHIVE_URL", "https://mtarchive.geol.iastate.edu"),
}
WRB_LEASE_SECONDS = float(os.environ.get("WRB_LEASE_SECONDS", "30"))
WRB_FLUSH_STORE = True
WRB_QUEUES = ("default", "interactive", "bulk")

SECRET_KEY = os.environ.get("WRB_SECRET_KEY") or lasting_secret(WRB_HOME / "secret_key")
DEBUG = os.environ.get("WRB_DEBUG") == "1"
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if WRB_PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(WRB_PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [WRB_PUBLIC_URL]
if WRB_PUBLIC_URL.startswith("https://"):
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    *app_names(),
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
]
# What runs get from the apps above them, which `agentrun.runs` may not import. See its cases.py and equipment.py.
WRB_EPISODE_SERVICES = [
    "agentrun.runs.simulated_expert.offer",
    "agentrun.memory.episode_services.offer",
    "annotation.gold.episode_services.offer",
]
WRB_AGENT_RESOURCES = ["agentrun.memory.agent_resources", "agentrun.training.agent_resources"]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "wrb_web.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "wrb_web.accounts.access.AccessMiddleware",
    "annotation.gold.blindness.BlindnessMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "wrb_web.site.errors.RefusalMiddleware",
]
ROOT_URLCONF = "wrb_web.urls"
CSRF_FAILURE_VIEW = "wrb_web.site.errors.stale_form"

DATABASES = {"default": database_settings(WRB_HOME, WRB_DATABASE_URL)}
# The web server runs each request in a new thread, which would otherwise open a new connection.
if _pool_size := int(os.environ.get("WRB_DATABASE_POOL", "0")):
    DATABASES["default"]["OPTIONS"]["pool"] = {"min_size": 1, "max_size": _pool_size, "timeout": 20}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_TZ = True
USE_I18N = False

AUTH_USER_MODEL = "accounts.User"
LOGIN_URL = "accounts:sign-in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "accounts:sign-in"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

# The wheel carries templates/ and static/ inside wrb_web.
_ASSETS = SOURCE_ROOT if IN_CHECKOUT else SOURCE_ROOT / "wrb_web"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "wrb_web.accounts.links.navigation",
            ],
            "builtins": ["django.templatetags.static", "wrb_web.site.templatetags.wrb"],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [
    _ASSETS / "static",
    ("bokeh", _package_folder("bokeh") / "server" / "static" / "js"),
    ("panel", _package_folder("panel") / "dist"),
]
# Files are looked up on request: there is no collectstatic step, and no scan of Panel's folder at start.
WHITENOISE_USE_FINDERS = WHITENOISE_AUTOREFRESH = True
warnings.filterwarnings("ignore", message="StreamingHttpResponse must consume synchronous iterators")

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "wrb_web.accounts.api.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["wrb_web.accounts.api.DenyAll"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "wrb_web.site.errors.api_exception_handler",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {"TITLE": "WeatherReliabilityBench", "VERSION": "1", "SERVE_INCLUDE_SCHEMA": False}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": WRB_LOG_LEVEL},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "psycopg.pool": {"level": "ERROR"},  # It warns of every attempt while the database restarts.
        "kombu.connection": {"level": "ERROR"},  # It warns that a socket has no host name.
    },
}

"""Settings come from the environment; docs/settings.md lists the variables."""

import os
import ssl
from pathlib import Path
from urllib.parse import urlsplit

from django.utils.csp import CSP

from facesite import environment

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries static/ and templates/ inside the package; a clone has them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent

DATA_DIR = environment.prepare_data_directory()
SECRET_KEY = environment.load_secret_key(DATA_DIR)
DATABASES = {"default": environment.read_database_config(DATA_DIR)}
REDIS_URL = environment.read_url("FACESITE_REDIS_URL", "redis://host:6379/0", "redis", "rediss")

PUBLIC_URL = environment.read_public_url()
TRUSTED_PROXIES = os.environ.get("FACESITE_PROXIES", "127.0.0.1,::1") if PUBLIC_URL else ""
# `serve --lan` hands this machine's names and addresses to its web processes.
LAN_HOSTS = os.environ.get("FACESITE_LAN_HOSTS", "").split()
LAN_CA_FILE = DATA_DIR / "lan" / "facesite-ca.crt"
LOOPBACK_ONLY = not PUBLIC_URL and not LAN_HOSTS

DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *LAN_HOSTS]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).netloc.removesuffix(f":{urlsplit(PUBLIC_URL).port}"))
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    SECURE_HSTS_PRELOAD = True
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = not LOOPBACK_ONLY
SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
CSRF_FAILURE_VIEW = "facesite.errors.render_csrf_failure"

SECURE_CSP = {
    "default-src": [CSP.NONE],
    "script-src": [CSP.SELF],
    "style-src": [CSP.SELF],
    "connect-src": [CSP.SELF],
    "worker-src": [CSP.SELF],
    "img-src": [CSP.SELF, "blob:", "data:"],
    "media-src": [CSP.SELF, "blob:"],
    "form-action": [CSP.SELF],
    "base-uri": [CSP.NONE],
    "frame-ancestors": [CSP.NONE],
}

INSTALLED_APPS = [
    "facesite",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.forms",
    "ninja",
    "gallery",
    "recognition",
    "recognition.training",
    "recognition.live",
    "recognition.api",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "facesite.middleware.NoCacheMiddleware",
    "facesite.middleware.TimeZoneMiddleware",
    "facesite.submissions.middleware.IdempotentFormMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "facesite.middleware.ReturnToFormMiddleware",
    "facesite.middleware.FailurePageMiddleware",
]

ROOT_URLCONF = "facesite.urls"
TIME_ZONE = "UTC"
USE_I18N = False
FORMAT_MODULE_PATH = "facesite.formats"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "gallery.context.get_navigation_context",
            ],
            "builtins": ["facesite.submissions.tags"],
        },
    }
]
FORM_RENDERER = "facesite.rendering.FormRenderer"

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
SERVESTATIC_USE_FINDERS = True
SERVESTATIC_MAX_AGE = 0  # revalidated by ETag, so that an upgrade never mixes old and new scripts

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "me"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
# Messages quote names. In a cookie they never reach the database, so they cannot outlive an erasure.
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"

# Holds only the counters of the rate limits, which all web processes must share.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "facesite_counter",
        "TIMEOUT": 3600,
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

DATA_UPLOAD_MAX_MEMORY_SIZE = 45 * 2**20  # a 30 MB photo as base64, in the API's JSON
DATA_UPLOAD_MAX_NUMBER_FILES = 200

CELERY_BROKER_URL = REDIS_URL or "database"  # kombu wants a host name, and the transport ignores it
CELERY_BROKER_TRANSPORT = None if REDIS_URL else "facesite.broker:Transport"
if REDIS_URL:
    # Other applications may share this Redis. A worker discards any task in its queue that it does not know, and
    # without a prefix it would also requeue their unacknowledged messages.
    CELERY_TASK_DEFAULT_QUEUE = "facesite"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"global_keyprefix": "facesite:"}
if urlsplit(REDIS_URL).scheme == "rediss":
    CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": ssl.CERT_REQUIRED}  # kombu's default accepts any certificate
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_HIJACK_ROOT_LOGGER = False

# To standard error only: a log file would be one more place to erase names from.
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # Warnings about 4xx replies quote the path, and an API path can hold a name.
    "loggers": {"django": {"level": "WARNING"}, "django.request": {"level": "ERROR"}},
}

import os

from django.core.asgi import get_asgi_application

from wrb_web.bodies import with_limits

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "wrb_web.settings")
os.environ.setdefault("WRB_DATABASE_POOL", "16")
os.environ.setdefault("WRB_EVIDENCE_CACHE_MIB", "256")
application = with_limits(get_asgi_application())  # type: ignore[arg-type]

import wrb_web.celery  # noqa: E402, F401  So that a shared task sent by a view reaches our broker.

"""The product's settings, with a throwaway WRB_HOME for each pytest process."""

import atexit
import os
import shutil
import tempfile

for _name in ("WRB_DATABASE_URL", "WRB_BROKER_URL", "WRB_STORE_URL", "WRB_PUBLIC_URL"):
    os.environ.pop(_name, None)
for _name in ("WRB_BUCKET_URL", "WRB_IEM_URL", "WRB_MTARCHIVE_URL"):
    os.environ[_name] = ""  # No test, nor any process that it starts, can reach a public archive.
os.environ["WRB_HOME"] = _home = tempfile.mkdtemp(prefix="wrb-test-")
os.chmod(_home, 0o711)  # noqa: PTH101  As root, the database's account must pass through.
atexit.register(shutil.rmtree, _home, ignore_errors=True)

from wrb_web.settings import *  # noqa: E402, F403

WRB_FLUSH_STORE = False
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

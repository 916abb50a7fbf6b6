"""The product's settings, on a data folder that is thrown away."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("FACESITE_") and not name.startswith("FACESITE_TEST_")]:
    del os.environ[name]
os.environ["FACESITE_DATA"] = tempfile.mkdtemp(prefix="facesite-tests-")
atexit.register(shutil.rmtree, os.environ["FACESITE_DATA"], ignore_errors=True)

from facesite.settings import *  # noqa: E402, F403
from facesite.settings import DATA_DIR, DATABASES  # noqa: E402

# A file, so that threads and erasure behave as they do in a real site.
DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "facesite.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

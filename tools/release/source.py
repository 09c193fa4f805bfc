"""The released commit's source, from git. It runs on the dependencies that are installed."""

import io
import subprocess
import sys
import tarfile
from pathlib import Path

from wrb_web.discovery import SOURCE_ROOT

RELEASE = "45c5d46"


def unpack(folder: Path) -> Path:
    archive = subprocess.run(["git", "archive", RELEASE], cwd=SOURCE_ROOT, capture_output=True)
    if archive.returncode:
        sys.exit(f"This needs a clone with commit {RELEASE}: {archive.stderr.decode().strip()}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder

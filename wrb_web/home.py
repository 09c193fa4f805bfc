"""WRB_HOME, the folder that holds all the state of one installation."""

import hashlib
import os
import secrets
import tempfile
from pathlib import Path

from benchmark.contracts.errors import Refusal
from benchmark.contracts.home import IN_CHECKOUT as IN_CHECKOUT
from benchmark.contracts.home import home_folder


def open_home() -> Path:
    home = home_folder()
    try:
        # As root, PostgreSQL runs under another account, which must be able to pass through.
        home.mkdir(mode=0o711 if os.geteuid() == 0 else 0o700, parents=True, exist_ok=True)
        lasting_secret(home / "secret_key")
    except OSError as error:
        raise Refusal(f"{home}: cannot keep data here ({error.strerror}). Set WRB_HOME.") from error
    return home


def lasting_secret(path: Path) -> str:
    """Random text made on first use. Commands that start together all get the same."""
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            try:
                os.link(draft.name, path)
            except FileExistsError:
                pass
            except OSError:  # A file system without hard links.
                path.touch(mode=0o600)
                path.write_text(Path(draft.name).read_text())
    return path.read_text().strip()


def installation_id(home: Path) -> str:
    """Names what is kept outside the home. A home that is deleted and made again gets a new one."""
    return hashlib.sha256(lasting_secret(home / "installation").encode()).hexdigest()[:12]


def socket_folder(home: Path) -> Path:
    """Short and without spaces, which a socket's path and the broker's client need."""
    name = hashlib.sha256(f"{installation_id(home)}{home}".encode()).hexdigest()[:12]
    return Path("/tmp") / f"wrb-{name}"

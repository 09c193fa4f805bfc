"""Where an installation keeps its state."""

import os
from pathlib import Path

SOURCE_ROOT = Path(__file__).resolve().parents[2]
IN_CHECKOUT = (SOURCE_ROOT / "manage.py").exists() and not (SOURCE_ROOT / "wrb_web" / "templates").exists()


def home_folder() -> Path:
    """WRB_HOME; else `.wrb` in the checkout, or in the user's home for an installed package."""
    default = (SOURCE_ROOT if IN_CHECKOUT else Path.home()) / ".wrb"
    return Path(os.environ.get("WRB_HOME") or default).expanduser().resolve()

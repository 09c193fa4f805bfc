#!/usr/bin/env python
"""The `wrb` command, for a checkout."""

from wrb_web.main import main

if __name__ == "__main__":
    main()

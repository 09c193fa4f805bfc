"""Plain rules that describe a case: one cube at one decision time. Raise `VERSION` with any change to them."""

VERSION = 1

"""The one error that means "your input, not our fault"."""


class Refusal(Exception):
    """Bad input. The message names the file, the place and the cause, and is shown to the user as it is."""

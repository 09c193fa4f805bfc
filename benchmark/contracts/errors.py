"""The errors whose messages are meant for users."""


class Refusal(Exception):
    """Bad input. The message names the file, the place and the cause, and is shown to the user as it is."""


class StoreFault(Exception):
    """The store cannot be reached or written, or a file in it is absent or altered. Shown as it is."""

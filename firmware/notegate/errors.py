"""The error that a user can act on."""


class NotegateError(Exception):
    """Bad input or a broken part. The message is one line that names the thing and the cause."""

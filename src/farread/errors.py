"""The one error that is the user's to fix."""


class InputError(Exception):
    """Bad usage or input. The message is one line that names the file and the cause."""

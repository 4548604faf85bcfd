"""The errors that end a command with one line, not a traceback."""


class InputError(Exception):
    """Bad usage or input. The message is one line that names the file and the cause."""


class ServiceError(Exception):
    """The services could not be reached, or could not do a job."""

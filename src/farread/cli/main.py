"""Runs a verb, and turns how it ends into a message and an exit status."""

import logging
import sys
from collections.abc import Sequence

import farread
from farread.cli.arguments import build_parser
from farread.cli.terminal import printable
from farread.errors import InputError


def main(argv: Sequence[str] | None = None) -> int:
    logging.basicConfig(format="farread: warning: %(message)s")
    try:
        options = vars(build_parser().parse_args(argv))
        outcome = getattr(farread, options.pop("verb"))(**options)
    except (InputError, PermissionError, NotADirectoryError, IsADirectoryError) as error:
        return _fail(error, 2)
    except OSError as error:
        return _fail(error, 1)
    except KeyboardInterrupt:
        print(
            "farread: stopped. What is done is kept: repeat the command to go on.", file=sys.stderr
        )
        return 1
    from farread.cli.summary import summarise  # it imports the verbs, which --help must not

    print(summarise(outcome))
    return 0


def _fail(error: Exception, status: int) -> int:
    message = str(error)
    if isinstance(error, OSError) and error.filename:
        message = f"{error.filename}: {error.strerror}"
    print(f"farread: {printable(message)}", file=sys.stderr)
    return status

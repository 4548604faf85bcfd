"""Text that is safe to print."""


def printable(text: str) -> str:
    """On one line and inert: a file's name can hold line breaks and terminal controls."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)

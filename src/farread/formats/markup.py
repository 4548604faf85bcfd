"""What the XML formats share. Tags and attributes are read in any letter case."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, BinaryIO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers import expat

from farread.atomic import replacing
from farread.errors import InputError

MAX_DEPTH = 32

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def parse(file: IO[bytes], path: Path, event: str = "end") -> Iterator[Element]:
    """Each element once it is whole, or with `start` once it opens."""
    try:
        _check_prolog(file, path)
        depth = 0
        for happened, node in ElementTree.iterparse(file, ["start", "end"]):  # noqa: S314
            if (depth := depth + (1 if happened == "start" else -1)) > MAX_DEPTH:
                raise InputError(f"{path}: its elements are nested over {MAX_DEPTH} deep")
            if happened == event:
                node.tag = node.tag.casefold()
                node.attrib = {name.casefold(): value for name, value in node.items()}
                yield node
    except (ElementTree.ParseError, expat.ExpatError, LookupError, ValueError) as error:
        raise InputError(f"{path}: not well-formed XML ({error})") from error


def _check_prolog(file: IO[bytes], path: Path) -> None:
    """Expat's own guard lets entities make a file a hundred times as large."""

    def on_doctype(_name: str, _system: str | None, _public: str | None, declares: bool) -> None:
        if declares:
            raise InputError(f"{path}: its DOCTYPE may declare entities, which labels never need")

    parser, opened = expat.ParserCreate(), []
    parser.StartDoctypeDeclHandler = on_doctype
    parser.StartElementHandler = lambda name, _: opened.append(name)
    while not opened and (chunk := file.read(2**14)):
        parser.Parse(chunk)
    file.seek(0)


def legal(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)


def line_of(node: Element) -> bytes:
    # A parser would turn a bare carriage return into a line feed.
    return bytes(ElementTree.tostring(node, "utf-8")).replace(b"\r", b"&#13;") + b"\n"


def heading(maker: str) -> bytes:
    """It tells the files that may be replaced from the user's own."""
    note = f"{maker.replace('--', '')}: model-labelled"  # a comment can't hold two hyphens
    return f'<?xml version="1.0" encoding="utf-8"?>\n<!-- {note} -->\n'.encode()


@contextmanager
def writing_xml(path: Path, root: str, maker: str) -> Iterator[BinaryIO]:
    with replacing(path) as file:
        file.write(heading(maker) + f"<{root}>\n".encode())
        yield file
        file.write(f"</{root}>\n".encode())

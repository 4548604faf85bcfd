"""Times `export` of a finished RUN in each format, and reading its XML back."""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import av

import farread
from farread.formats import FORMATS
from farread.formats.reading import read_labels
from farread.formats.writing import XML
from farread.run.folder import RunFolder


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def decode_all(run: Path) -> None:
    for entry in RunFolder(run).read_job().inputs:
        with av.open(entry.path) as container:
            for frame in container.decode(video=0):
                frame.to_ndarray(format="bgr24")


def parse_all(folder: Path) -> None:
    for path in folder.rglob("*.xml"):
        ElementTree.parse(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--out", type=Path, required=True, help="a new folder")
    args = parser.parse_args()
    decoding = seconds(partial(decode_all, args.run))
    print("| | seconds | against |\n|---|---|---|")
    for format in (name for name in FORMATS if name != "side-by-side"):
        out = args.out / format
        taken = seconds(partial(farread.export, args.run, out, format=format, progress=False))
        print(f"| write `{format}` | {taken:.2f} | {taken / decoding:.1f}× decoding the videos |")
        if format in XML:
            taken = seconds(partial(list, read_labels(out)))
            ratio = taken / seconds(partial(parse_all, out))
            print(f"| read `{format}` | {taken:.2f} | {ratio:.1f}× ElementTree's bare parse |")


if __name__ == "__main__":
    main()

"""ICDAR 2015 photos: `gt_NAME.txt`, with a line `x1,y1,...,x4,y4,transcript` for each word."""

from pathlib import Path

from farread.errors import InputError
from farread.formats.boxes import Box, Labelled, quad_of, text_or_ignore
from farread.formats.parsing import corners, read_lines

PREFIX = "gt_"


def read_icdar2015(path: Path) -> Labelled:
    boxes = []
    for count, (line, place) in enumerate(read_lines(path), 1):
        if len(fields := line.split(",", 8)) < 9:  # a transcript may hold commas
            raise InputError(f"{place} is not eight numbers and a transcript, parted by commas")
        quad = quad_of(corners(fields[:8], place))
        boxes.append(Box(str(count), quad, text_or_ignore(fields[8].strip())))
    return Labelled(path.stem[len(PREFIX) :], {0: boxes})

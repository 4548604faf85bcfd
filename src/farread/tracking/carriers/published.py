"""The paper's carrier tracker: a mask, its core polygon, and a homography from frame to frame."""

from collections.abc import Callable, Iterable, Iterator

from farread.arrays import Floats, Image, Quad
from farread.geometry.polygons import carry, convex_hull, core_polygon, tightest_turn
from farread.tracking.protocols import Seed, Segmenter, Trail
from farread.video.frames import Frames

INPUT_PX = 1024
EDGES = 16

CONFIDENCE = 0.5
"""The method has no measure of its own."""

MAX_FRAME_SHARE = 0.8
"""A mask that covers more of the picture has lost its object."""

Mover = Callable[[Quad, Floats, Floats], Quad | None]
"""Moves a quad as the first hull moved to become the second, or gives None if it can't."""


def by_core_polygons(first_hull: Floats, edges: int = EDGES) -> Mover:
    turn = tightest_turn(first_hull, edges)
    return lambda quad, a, b: carry(
        quad, core_polygon(a, edges, turn), core_polygon(b, edges, turn)
    )


def carrier_hulls(
    segmenter: Segmenter, images: Iterable[Image], quad: Quad
) -> Iterator[Floats | None]:
    """The hull of what lies under the quad's centre in the first picture, in each picture.

    None where it is hidden. It ends early if the mask jumps to the whole picture.
    """
    for number, image in enumerate(images):
        mask = segmenter.step(image) if number else segmenter.start(image, quad.mean(0))
        if mask.mean() > MAX_FRAME_SHARE:
            return
        yield convex_hull(mask)


def carried_quads(
    quad: Quad,
    hulls: Iterable[Floats | None],
    mover_for: Callable[[Floats], Mover] = by_core_polygons,
) -> Iterator[tuple[Quad, float]]:
    """A quad and a confidence for each hull after the first, until a homography is degenerate."""
    remaining = iter(hulls)
    if (last := next(remaining, None)) is None:
        return
    move = mover_for(last)
    for hull in remaining:
        if hull is None:
            yield quad, 0
        elif (moved := move(quad, last, hull)) is None:
            return
        else:
            quad, last = moved, hull
            yield quad, CONFIDENCE


def carry_back(segmenter: Segmenter, frames: Frames, reach: range, trail: Trail) -> Trail:
    """Go on backward from the first frame in which the trail saw its text."""
    first = trail.seen_span.start
    if first == reach.start:
        return trail
    quad = trail.quad_at(first)
    images = (image for _, image in frames.read(range(first, reach.start - 1, -1)))
    steps = carried_quads(quad, carrier_hulls(segmenter, images, quad))
    return trail.filled_from(Trail.around(Seed(first, quad), list(steps), []))

"""A word's clear view, and finding it in another frame."""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from farread.arrays import Floats, Image, Quad
from farread.geometry.quads import height_px, rectangle, sides_px, transform

WORKING_HEIGHT_PX = 14
"""Taller text is shrunk to this for matching. More is slower, and pickier about blur."""

MAX_WORKING_WIDTH_PX = 200
MAX_REACH_PX = 64
"""Of a search, at the working size. Its cost grows with the square."""

CONTEXT_HEIGHTS = 0.4
CONTEXT_PX = 4
"""The larger of these is matched around the text. The edges of a sign outlast its letters."""

BARE_MIN_PX = 8
BARE_LEAD = 0.05
BARE_LIKENESS = 0.85
"""Behind a small sign the background slides, and drags the box along. So text this tall, if
more alike than its context by the lead, is aligned again alone. That counts if it is this alike."""

KEPT_HEIGHT_PX = 32
KEPT_CONTEXT_HEIGHTS = 1.5
BLUR_PX = 0.7
"""Of the shrunken clear view, to look as a lens and a codec leave far text."""

DISTANCE_PENALTY = 0.15
"""Taken off the correlation at the edge of the search, so that a look-alike next door loses."""

STIFFNESS = np.array([0, 0, 3, 20, 20, 20])
FIRMNESS = np.array([0, 0, 1000, 300, 300, 300])
"""How shift (two), zoom, stretch, turn and shear are held to the guess: always, and in a firm
search. Without the second, whatever slides over the text squeezes its box."""

FAINT_SHARE = 0.01
"""Text with less than this share of the view's contrast is too faint to count against a match."""


@dataclass(frozen=True)
class Match:
    quad: Quad
    likeness: float
    """Correlation with the clear view, of the text with its surroundings."""
    text_likeness: float
    """The same of the text alone."""
    seen_text: Image
    clear_text: Image

    def tint(self) -> float:
        """How far the mean colour is from the clear view's, brightness aside: 0 to about 1."""
        seen, clear = (np.add(cv2.mean(text)[:3], 10) for text in (self.seen_text, self.clear_text))
        return float(np.abs(seen / seen.sum() - clear / clear.sum()).max())

    def worst_part_likeness(self) -> float:
        """Of the text's left, middle and right thirds: low if anything covers a part."""
        parts = (np.array_split(text, 3, axis=1) for text in (self.seen_text, self.clear_text))
        return min(float(_pattern(a) @ _pattern(b)) for a, b in zip(*parts, strict=True))


class ClearView:
    """Frames are matched against this, not each against the last, so errors don't add up."""

    def __init__(self, image: Image, quad: Quad) -> None:
        sides = np.maximum(sides_px(quad), 1)
        self._text_size = sides * min(KEPT_HEIGHT_PX / sides.min(), 1)
        self._margin = math.ceil(self._text_size.min() * KEPT_CONTEXT_HEIGHTS)
        size = np.ceil(self._text_size).astype(int) + 2 * self._margin
        box = rectangle(0, 0, *self._text_size) + self._margin
        self._to_seed = _affine(box, quad)
        self._picture = _sample(image, self._to_seed, size)
        self._frame_size = image.shape[1::-1]
        short, long = sorted(self._text_size.tolist())
        self._tallest_px = min(WORKING_HEIGHT_PX, short, MAX_WORKING_WIDTH_PX * short / long)
        self._templates: dict[tuple[int, bool], _Template] = {}

    def find(self, image: Image, guess: Quad, radius_px: float, *, firm: bool = False) -> Match:
        """The best match within `radius_px` of `guess`, of about its size and shape.

        A `firm` search leaves that size and shape only for a good match.
        """
        template = self._template(height := height_px(guess))
        to_frame = _affine(template.box, guess)
        reach = min(math.ceil(radius_px * height_px(template.box) / height), MAX_REACH_PX)
        around = _moved(to_frame, -reach, -reach)
        window = _sample(image, around, template.size + 2 * reach)
        scores = cv2.matchTemplate(_grey(window), template.grey, cv2.TM_CCOEFF_NORMED)
        row, column = divmod(int((scores - _penalties(reach)).argmax()), len(scores))
        match = template.align(image, _moved(around, column, row), firm)
        if match.text_likeness > match.likeness + BARE_LEAD and height >= BARE_MIN_PX:
            bare = self._template(height, bare=True)
            again = bare.align(image, _affine(bare.box, match.quad), firm)
            return again if again.likeness > BARE_LIKENESS else match
        return match

    def _template(self, height: float, *, bare: bool = False) -> "_Template":
        working = max(round(min(height, self._tallest_px)), 3)
        if (working, bare) not in self._templates:
            zoom = working / self._text_size.min()
            margin = min(max(CONTEXT_HEIGHTS * working, CONTEXT_PX), self._margin * zoom)
            margin = 1 if bare else margin
            box = rectangle(0, 0, *(self._text_size * zoom)) + np.float32(margin)
            kept_box = rectangle(0, 0, *self._text_size) + self._margin
            size = np.round(box[2] + margin).astype(int)
            to_kept = _affine(box, kept_box)
            picture = _sample(self._picture, to_kept, size)
            places = transform(_pixel_centres(size), _after(self._to_seed, to_kept))
            known = np.asarray(((places > 0) & (places < self._frame_size)).all(2), np.uint8)
            blur_px = BLUR_PX * math.sqrt(max(1 - zoom**2, 0.1))
            self._templates[working, bare] = _Template(
                cv2.GaussianBlur(picture, (0, 0), blur_px), box, known
            )
        return self._templates[working, bare]


class _Template:
    """The clear view at one working size, with what aligning to it needs."""

    def __init__(self, picture: Image, box: Quad, known: Image) -> None:
        """`known` is 0 where the view reaches past the edge of its frame, and 1 elsewhere."""
        self._known = None if known.all() else known
        self.box, self.size = box, np.array(picture.shape[1::-1])
        self.picture = picture.copy()
        self.picture[known == 0] = cv2.mean(picture, known)[:3]
        self.grey = _grey(self.picture)
        (left, top), (right, bottom) = np.round(box[[0, 2]]).astype(int)
        self._text = np.s_[top:bottom, left:right]
        self._pattern = _pattern(picture, self._known)
        contrast = np.linalg.norm(_centred(picture, self._known)) + 1
        dy, dx = np.gradient(picture / contrast, axis=(0, 1)) * known[..., None]
        x, y = (_pixel_centres(self.size) - self.size / 2).transpose(2, 0, 1)[..., None]
        changes = (dx, dy, dx * x + dy * y, dx * x - dy * y, dy * x - dx * y, dx * y + dy * x)
        self._jacobian = np.stack(changes).reshape(6, -1).astype(np.float32)
        self._hessian = self._jacobian @ self._jacobian.T

    def align(self, image: Image, to_frame: Floats, firm: bool) -> Match:
        """Gauss-Newton steps on an affine warp. The worse the fit, the stiffer its shape."""
        total, (middle_x, middle_y) = np.zeros(6), (self.size / 2).tolist()
        seen = _sample(image, to_frame, self.size)
        for _ in range(6):
            error = _pattern(seen, self._known) - self._pattern
            misfit = float(error @ error)
            hold = STIFFNESS * (misfit + 0.02) + firm * FIRMNESS * misfit**2 + 1e-6
            step = np.linalg.solve(
                self._hessian + np.diag(hold), self._jacobian @ error - hold * total
            )
            total += step
            x, y, *shape = step.tolist()
            to_frame = to_frame @ _undoing(x, y, shape, middle_x, middle_y)
            seen = _sample(image, to_frame, self.size)
            if max(abs(x), abs(y)) + max(map(abs, shape)) * max(middle_x, middle_y) < 0.15:
                break
        pattern = _pattern(seen, self._known)
        a, b = (_centred(p.reshape(seen.shape)[self._text]) for p in (pattern, self._pattern))
        return Match(
            transform(self.box, to_frame),
            float(pattern @ self._pattern),
            float(a @ b + FAINT_SHARE) / math.sqrt((a @ a + FAINT_SHARE) * (b @ b + FAINT_SHARE)),
            seen[self._text],
            self.picture[self._text],
        )


def _centred(picture: Image, known: Image | None = None) -> Floats:
    """Flattened, without each channel's mean, and 0 where it is not known."""
    centred = cv2.subtract(picture.astype(np.float32), np.array(cv2.mean(picture, known)))
    return np.ravel(centred if known is None else centred * known[..., None])


def _pattern(picture: Image, known: Image | None = None) -> Floats:
    """Centred and of length 1, so that dot products are correlations."""
    centred = _centred(picture, known)
    return np.asarray(centred / math.sqrt(centred @ centred + 1))


def _pixel_centres(size: Floats) -> Floats:
    """(height, width, 2), for a picture of `size`."""
    return np.indices(size.tolist()).T + 0.5


def _grey(picture: Image) -> Image:
    """The place is found as well without colour, in a third of the time."""
    return cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)


@cache
def _penalties(reach: int) -> Floats:
    offsets = np.linspace(-1, 1, 2 * reach + 1, dtype=np.float32) ** 2
    return np.asarray(DISTANCE_PENALTY * (offsets[:, None] + offsets))


# The rest is plain arithmetic, since on a few numbers NumPy takes ten times as long.


def _undoing(x: float, y: float, shape: list[float], middle_x: float, middle_y: float) -> Floats:
    """The (3, 3) matrix that takes back a small shift, and a change of shape about the middle."""
    zoom, stretch, turn, shear = shape
    a, b, c, d = -zoom - stretch, turn - shear, -turn - shear, -zoom + stretch
    right = -a * middle_x - b * middle_y - min(max(x, -1.5), 1.5)
    down = -c * middle_x - d * middle_y - min(max(y, -1.5), 1.5)
    return np.array([[1 + a, b, right], [c, 1 + d, down], [0, 0, 1]])


def _after(second: Floats, first: Floats) -> Floats:
    return np.asarray(second @ np.vstack([first, (0, 0, 1)]))


def _affine(box: Quad, quad: Quad) -> Floats:
    """The (2, 3) matrix that takes an upright rectangle nearest to a quad."""
    (left, top), _, (right, bottom), _ = box.tolist()
    rows = []
    for a, b, c, d in quad.T.tolist():
        across, down = (
            (b + c - a - d) / (2 * (right - left)),
            (c + d - a - b) / (2 * (bottom - top)),
        )
        middle = across * (left + right) / 2 + down * (top + bottom) / 2
        rows.append((across, down, (a + b + c + d) / 4 - middle))
    return np.array(rows)


def _moved(matrix: Floats, x: float, y: float) -> Floats:
    return np.array([(a, b, a * x + b * y + c) for a, b, c in matrix.tolist()])


def _sample(image: Image, to_image: Floats, size: Floats) -> Image:
    """The picture of `size` whose pixels `to_image` maps into `image`, averaged when it shrinks."""
    rows, (width, height) = to_image.tolist(), size.tolist()
    n = min(math.ceil(max(abs(value) for row in rows for value in row[:2]) - 0.3), 4) or 1
    fine = np.array([(a / n, b / n, c + (a + b) / (2 * n) - 0.5) for a, b, c in rows])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    picture = cv2.warpAffine(
        image, fine, (n * width, n * height), None, flags, cv2.BORDER_REPLICATE
    )
    return cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA) if n > 1 else picture

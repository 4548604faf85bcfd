"""Our boxes and transcripts against RapidOCR's, on the same real weights."""

import cv2
import numpy as np
import pytest
from rapidocr import RapidOCR
from support import PP_OCR

import farread
from farread.geometry.quads import ious, overlaps, rectangle, stack
from farread.models import detector

LINES = ("Pharmacy", "OPEN 24 HOURS", "Exit 12B", "fresh bread daily", "SALE 50%")


@pytest.fixture(scope="module")
def spotter():
    return farread.load(PP_OCR)


@pytest.fixture(scope="module")
def page():
    """Tilted lines in several sizes, on a picture of a size that RapidOCR does not resize."""
    image = np.full((736, 960, 3), (200, 225, 235), np.uint8)
    for number, line in enumerate(LINES):
        place = (120 + 40 * number, 130 + 120 * number)
        cv2.putText(image, line, place, cv2.FONT_HERSHEY_SIMPLEX, 2 - 0.3 * number, (90, 20, 20), 2)
    tilt = cv2.getRotationMatrix2D((480, 368), 6, 1)
    return cv2.warpAffine(image, tilt, (960, 736), borderMode=cv2.BORDER_REPLICATE)


def test_boxes_and_transcripts_match_rapidocr(spotter, page):
    ours, theirs = spotter(page), RapidOCR()(page, use_cls=False)
    fits = ious(stack(theirs.boxes), stack(found.quad for found in ours))
    assert fits.shape == (len(LINES), len(LINES))
    assert fits.max(1).min() > 0.85  # RapidOCR rounds corners to whole pixels
    assert tuple(ours[best].text for best in fits.argmax(1)) == theirs.txts == LINES


def test_scores_match_rapidocr(spotter, page):
    theirs = RapidOCR()(page, use_cls=False, use_rec=False).scores
    assert sorted(found.score for found in spotter(page)) == pytest.approx(sorted(theirs), abs=0.01)


def test_boxes_are_in_the_inputs_pixels_at_any_scale(spotter, page):
    whole, half = (stack(d.quad for d in spotter(page[:701, :933], scale=s)) for s in (1, 0.6))
    assert ious(whole, half).max(1).min() > 0.6


def test_text_on_the_seam_of_two_tiles_is_found_whole(spotter, page, monkeypatch):
    monkeypatch.setattr(detector, "TILE_PX", 320)
    assert sorted(found.text for found in spotter(page)) == sorted(LINES)


def test_the_builtin_teacher_reads_clear_text_in_a_font_that_it_never_saw():
    image = np.full((160, 480, 3), (40, 110, 30), np.uint8)
    cv2.putText(image, "Market", (100, 100), cv2.FONT_HERSHEY_SIMPLEX, 1.5, (255, 255, 255), 2)
    (found,) = farread.load("builtin")(image)
    left, top, width, height = cv2.boundingRect((image[..., 0] > 128).astype(np.uint8))
    assert found.text == "Market"
    ink = rectangle(left, top, left + width, top + height)[None]
    assert overlaps(found.quad[None], ink) > 0.99
    assert ious(found.quad[None], ink) > 0.3


@pytest.mark.parametrize("image", [None, np.zeros((9, 9), np.uint8), np.zeros((9, 9, 3))])
def test_anything_but_a_colour_picture_is_refused(spotter, image):
    with pytest.raises(farread.InputError, match="uint8 array"):
        spotter(image)

import cv2
import numpy as np
import pytest
from hypothesis import given, strategies
from support import box, text_boxes

from farread.geometry import quads
from farread.geometry.kernels import box_of, kernel_of, padded, tightened


@given(text_boxes, strategies.permutations(range(4)))
def test_corners_in_any_order_come_back_clockwise_from_the_top_left(quad, order):
    ordered = quads.clockwise(quad[list(order)])
    assert np.array_equal(ordered, quad)
    assert cv2.contourArea(ordered, oriented=True) > 0
    assert ordered[0, 0] < ordered[1, 0]
    assert ordered[0, 1] < ordered[3, 1]


@given(text_boxes, strategies.floats(-2, 20))
def test_growing_adds_the_margin_on_every_side(quad, margin):
    grown = quads.grow(quad, margin)
    assert quads.sides_px(grown) == pytest.approx(
        np.add(quads.sides_px(quad), 2 * margin), abs=1e-2
    )
    assert grown.mean(0) == pytest.approx(quad.mean(0), abs=1e-2)


@given(text_boxes, text_boxes)
def test_iou_is_symmetric_and_agrees_with_counting_pixels(a, b):
    def mask(quad):
        corners = np.round((quad + 300) * 2).astype(np.int32)
        return cv2.fillConvexPoly(np.zeros((1600, 1600), np.uint8), corners, 1)

    counted = np.count_nonzero(mask(a) & mask(b)) / np.count_nonzero(mask(a) | mask(b))
    iou = quads.ious(a[None], b[None])[0, 0]
    assert iou == pytest.approx(quads.ious(b[None], a[None])[0, 0], abs=1e-3)
    assert iou == pytest.approx(counted, abs=0.1)


@given(text_boxes)
def test_a_quad_overlaps_itself_and_what_it_holds_entirely(quad):
    assert quads.ious(quad[None], quad[None])[0, 0] == pytest.approx(1, abs=1e-3)
    assert quads.overlaps(quad[None], quads.grow(quad, -1)[None])[0, 0] == pytest.approx(
        1, abs=1e-3
    )


@given(text_boxes, strategies.floats(1, 2.5))
def test_a_kernel_grows_back_into_its_box(quad, unclip_ratio):
    assert box_of(kernel_of(quad, unclip_ratio), unclip_ratio) == pytest.approx(quad, abs=1e-2)


def test_a_kernel_keeps_its_least_side():
    assert quads.height_px(kernel_of(box(0, 0, 30, 5), 1.6, min_side_px=3.5)) == pytest.approx(3.5)


def test_a_warped_picture_stays_under_its_transformed_quad():
    image = np.zeros((40, 40), np.uint8)
    image[10:14, 6:16] = 255
    matrix = np.array([[3.0, 0, 5], [0, 2, 7]])
    warped = quads.warp(image, matrix, (120, 80), border=cv2.BORDER_CONSTANT)
    moments = cv2.moments(warped)
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5
    assert centre == pytest.approx(quads.transform(box(6, 10, 10, 4), matrix).mean(0), abs=0.05)


def test_rectifying_an_upright_quad_is_a_plain_crop():
    image = np.random.default_rng(0).integers(256, size=(30, 60, 3), dtype=np.uint8)
    assert np.array_equal(quads.rectify(image, box(5, 8, 40, 10)), image[8:18, 5:45])


@given(text_boxes)
def test_a_tightened_box_is_smaller_and_pads_back_to_itself(quad):
    assert quads.height_px(tightened(quad)) < quads.height_px(quad)
    assert padded(tightened(quad)) == pytest.approx(quad, abs=1e-2)


@given(text_boxes, strategies.floats(-0.5, 0.5))
def test_squaring_undoes_a_slant(quad, slant):
    slanted = quad + np.outer([1, 1, -1, -1], (quad[1] - quad[0]) * slant / 8).astype(np.float32)
    assert quads.squared(slanted) == pytest.approx(quad, abs=1e-2)

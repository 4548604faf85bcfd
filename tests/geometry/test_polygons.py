import cv2
import numpy as np
import pytest
from hypothesis import example, given, strategies
from support import box

from farread.geometry.polygons import carry, convex_hull, core_polygon, tightest_turn

SIDE = 48


def mask_of(*blocks):
    mask = np.zeros((SIDE, SIDE), bool)
    for x, y, width, height in blocks:
        mask[y : y + height, x : x + width] = True
    return mask


blocks = strategies.tuples(
    *[strategies.integers(0, SIDE - 1)] * 2, *[strategies.integers(1, 20)] * 2
)
masks = strategies.lists(blocks, min_size=1, max_size=5).map(lambda found: mask_of(*found))
edge_counts, turns = strategies.integers(3, 24), strategies.floats(0, np.pi)


def for_all_masks(test):
    """Random unions of blocks, and always one pixel, two kinds of line and a split mask."""
    awkward = (
        mask_of((5, 5, 1, 1)),
        mask_of((3, 9, 30, 1)),
        np.eye(SIDE, dtype=bool),
        mask_of((0, 0, 4, 4), (40, 30, 3, 9)),
    )
    for mask in awkward:
        test = example(mask, 16, 0.1)(test)
    return given(masks, edge_counts, turns)(test)


def normals(edges, turn):
    angles = turn + 2 * np.pi * np.arange(edges) / edges
    return np.column_stack([np.cos(angles), np.sin(angles)])


def perimeter(corners):
    return np.hypot(*(np.roll(corners, 1, axis=0) - corners).T).sum()


@for_all_masks
def test_the_polygon_holds_every_pixel_and_each_edge_touches_the_mask(mask, edges, turn):
    polygon = core_polygon(convex_hull(mask), edges, turn)
    pixel_corners = (np.argwhere(mask)[:, None, ::-1] + box(0, 0, 1, 1)).reshape(-1, 2)
    assert polygon.shape == (edges, 2)
    for corner, normal in zip(polygon, normals(edges, turn), strict=True):
        assert (pixel_corners @ normal).max() == pytest.approx(corner @ normal, abs=1e-6)


@for_all_masks
def test_each_edge_faces_its_fixed_way_so_all_angles_are_equal(mask, edges, turn):
    polygon = core_polygon(convex_hull(mask), edges, turn)
    sides, facing = polygon - np.roll(polygon, 1, axis=0), normals(edges, turn)
    assert (sides * facing).sum(1) == pytest.approx(0, abs=1e-6)
    assert ((sides * facing[:, ::-1] * (-1, 1)).sum(1) >= -1e-6).all()


@for_all_masks
def test_the_perimeter_keeps_to_the_bound_of_theorem_3_1(mask, edges, turn):
    hull = convex_hull(mask)
    looseness = perimeter(core_polygon(hull, edges, turn)) / perimeter(hull)
    inner_angle = (edges - 2) * np.pi / edges
    assert 1 - 1e-9 <= looseness <= 1 / np.sin(inner_angle / 2) + 1e-9


def test_an_empty_mask_has_no_hull():
    assert convex_hull(mask_of()) is None


def test_the_tightest_turn_lies_along_a_tilted_sign():
    hull = cv2.boxPoints(((50, 50), (60, 20), 30)).astype(float)
    assert tightest_turn(hull, 4) == pytest.approx(np.radians(30))


@given(masks, strategies.floats(0.6, 1.6), strategies.floats(-50, 50))
def test_a_quad_zooms_and_shifts_with_its_carrier(mask, zoom, shift):
    hull, quad = convex_hull(mask | mask_of((10, 10, 25, 20))), box(14, 16, 15, 5)
    moved = carry(quad, core_polygon(hull, 16), core_polygon(hull * zoom + shift, 16))
    assert moved == pytest.approx(quad * zoom + shift, abs=0.05)


@pytest.mark.parametrize(
    "change",
    [lambda p: p * 3, lambda p: p * 0, lambda p: p * (1, 0), lambda p: p * (-1, 1)],
    ids=["leap in size", "point", "line", "mirror"],
)
def test_a_degenerate_homography_carries_nothing(change):
    polygon = core_polygon(cv2.ellipse2Poly((50, 50), (40, 20), 0, 0, 360, 10).astype(float), 16)
    assert carry(box(30, 45), polygon, change(polygon)) is None

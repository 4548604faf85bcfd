import cv2
import numpy as np
import pytest
from support import box, read_xml

import farread
from farread.formats.icdar import IGNORE
from farread.geometry.quads import intersections, stack
from farread.recipe import Recipe
from farread.run.folder import RunFolder
from farread.run.rounds import Round
from farread.run.scenes import load_scenes
from farread.video.masks import GREY, check_mask, find_mask, masked


def left_out(*names):
    return masked(np.zeros((100, 200), np.uint8), find_mask(names)) == GREY


@pytest.mark.parametrize(
    ("name", "rows", "columns"),
    [
        ("bottom=20%", slice(80, 100), slice(0, 200)),
        ("Left = 30px", slice(0, 100), slice(0, 30)),
        ("10, 20, 50%, 40", slice(20, 40), slice(10, 100)),
        ("none", slice(0), slice(0)),
    ],
)
def test_a_strip_or_a_rectangle_covers_what_it_says(name, rows, columns):
    wanted = np.zeros((100, 200), bool)
    wanted[rows, columns] = True
    assert np.array_equal(left_out(name), wanted)


def test_a_picture_of_any_size_leaves_out_its_black(tmp_path):
    bonnet = cv2.ellipse(
        np.full((500, 1000), 255, np.uint8), (500, 500), (450, 150), 0, 0, 360, 0, -1
    )
    cv2.imwrite(tmp_path / "mask.png", bonnet)
    wanted, ours = bonnet[2::5, 2::5] == 0, left_out(tmp_path / "mask.png")
    assert ours[wanted].mean() > 0.99
    assert ours[~wanted].mean() < 0.03
    cv2.imwrite(tmp_path / "mask.png", 255 - bonnet)
    with pytest.raises(farread.InputError, match=r"mask\.png: 79% of the mask is black"):
        find_mask(tmp_path / "mask.png")


@pytest.mark.parametrize(
    ("mask", "cause"), [(["50,50,40,20"], "misses"), (["top=60%", "bottom=60%"], "leaves nothing")]
)
def test_a_mask_that_cannot_be_meant_is_refused(mask, cause):
    with pytest.raises(farread.InputError, match=cause):
        check_mask(mask, (200, 100), "a.mp4")


def test_no_label_detection_or_crop_shows_what_is_masked_and_the_run_remembers_it(
    streets, learnt, tmp_path
):
    def words_on_the_left(path):
        quads = stack(
            o[2] for objects in read_xml(path).values() for o in objects if o[1] != IGNORE
        )
        return (intersections(quads, box(0, 0, 290, 352)[None]) > 0).sum(), len(quads)

    video, run = next(iter(streets)), RunFolder(tmp_path / "run")
    assert words_on_the_left(farread.export(learnt.run, tmp_path / "all")[0])[0] > 20
    farread.label(video, run.path, teacher="builtin", mask="left=50%", progress=False)
    farread.label(video, run.path, recipe=Recipe(rounds=1), progress=False)
    detected = farread.detect(video, tmp_path, model="builtin", mask="left=50%", progress=False)
    for path in (*farread.export(run.path, tmp_path / "xml"), *detected):
        inside, total = words_on_the_left(path)
        assert (inside, total > 20) == (0, True)
    crops = [s.crop for s in load_scenes(run.store, Round(run.read_job(), run.store).training)]
    assert all((crop.image()[:, : 320 - crop.left] == GREY).all() for crop in crops)

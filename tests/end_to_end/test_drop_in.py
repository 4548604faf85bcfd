"""The promise itself: swap one file in RapidOCR, change nothing else, and see text from farther."""

import cv2
import pytest
from rapidocr import RapidOCR
from support import PP_OCR, write_street

import farread
from farread.evaluation.detection import match
from farread.models.protocols import Detection
from farread.models.settings import PADDLEOCR
from farread.recipe import Recipe, Training
from farread.video.decode import decode
from farread.video.sources import Source


@pytest.fixture(scope="module")
def student(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drop_in")
    for seed in range(6):
        write_street(folder / f"videos/{seed}.mp4", 300 + seed)
    recipe = Recipe(training=Training(steps=150, batch_size=4, ema_decay=0.9))
    return farread.learn(
        folder / "videos", folder / "run", teacher=PP_OCR, recipe=recipe, progress=False
    ).student


@pytest.fixture(scope="module")
def unseen(tmp_path_factory):
    """Frames of other streets, padded to a size that RapidOCR does not enlarge."""
    path, pictures = tmp_path_factory.mktemp("unseen") / "street.mp4", []
    for seed in (400, 401, 402):
        truths = write_street(path, seed)
        for frame, truth in list(zip(decode(Source(path)), truths, strict=True))[:48:6]:
            pictures.append(
                (truth, cv2.copyMakeBorder(frame.pixels(), 0, 384, 0, 96, cv2.BORDER_CONSTANT))
            )
    return pictures


def figures(pictures, settings):
    engine = RapidOCR(params=settings)

    def boxes(image):
        found = engine(image, use_cls=False, use_rec=False).boxes
        return [Detection(quad, 1) for quad in ([] if found is None else found)]

    return match((truth, boxes(image)) for truth, image in pictures).figures(0)


@pytest.mark.parametrize(
    "settings",
    [{}, {"Det.mean": list(PADDLEOCR.mean), "Det.std": list(PADDLEOCR.deviation)}],
    ids=["stock", "paddleocr scaling"],
)
def test_rapidocr_finds_more_far_text_with_only_the_detector_file_swapped(
    student, unseen, settings
):
    before = figures(unseen, settings)
    after = figures(unseen, settings | {"Det.model_path": str(student / "detector.onnx")})
    assert after.far_recall > before.far_recall + 0.1
    assert after.near_recall >= before.near_recall - 0.02
    assert after.precision > 0.7


def test_the_students_reader_works_in_rapidocr_too(student, unseen):
    truth, image = unseen[5]
    files = {
        "Det.model_path": str(student / "detector.onnx"),
        "Rec.model_path": str(student / "reader.onnx"),
    }
    assert set(RapidOCR(params=files)(image).txts) & {label.text for label in truth.labels}

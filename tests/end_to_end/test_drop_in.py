"""The promise itself: swap one file in RapidOCR, change nothing else, and see text from farther."""

import re
import shutil
from pathlib import Path

import cv2
import numpy as np
import onnx
import pytest
from msgspec import structs
from onnxruntime.transformers.float16 import convert_float_to_float16
from PIL import Image, ImageDraw, ImageFont
from rapidocr import RapidOCR
from support import PP_OCR, PP_OCR_READER, write_street

import farread
from farread.evaluation.detection import match
from farread.evaluation.proof import MAX_NEAR_LOSS
from farread.geometry.quads import ious, rectify, stack
from farread.labels import letters
from farread.models.detector import OnnxDetector
from farread.models.protocols import Detection
from farread.models.reader import OnnxReader
from farread.models.settings import PADDLEOCR
from farread.recipe import Labelling, Reading, Recipe, Training
from farread.rendering.words import draw_ink, draw_sign
from farread.run.folder import RunFolder
from farread.run.rounds import Round
from farread.run.scenes import load_scenes
from farread.training.teaching import Course, train_reader
from farread.training.wear import degrade
from farread.video.decode import decode
from farread.video.sources import Source
from farread_services.stack.tools import install_tools

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def student(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drop_in")
    for seed in range(5):
        write_street(folder / f"videos/{seed}.mp4", 300 + seed, frame_count=60)
    recipe = Recipe(
        Labelling(detections_per_second=3, second_look=False),
        training=Training(steps=260, batch_size=4, ema_decay=0.9),
        reading=Reading(step_share=0.02),
        rounds=1,
    )
    return farread.learn(
        folder / "videos", folder / "run", teacher=PP_OCR, recipe=recipe, progress=False
    ).student


@pytest.fixture(scope="module")
def unseen(tmp_path_factory):
    """Frames of other streets, padded to a size that RapidOCR does not enlarge."""
    path, pictures = tmp_path_factory.mktemp("unseen") / "street.mp4", []
    for seed in (400, 401, 402):
        truths = write_street(path, seed)
        for frame, truth in list(zip(decode(Source(path)), truths, strict=True))[:48:8]:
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
    ("settings", "far_gain", "near_loss"),
    [
        ({}, 0.1, MAX_NEAR_LOSS),
        # Scaled so, the teacher finds more, and so brief a training gains 0.06 to 0.11 by its draw.
        ({"Det.mean": list(PADDLEOCR.mean), "Det.std": list(PADDLEOCR.deviation)}, 0, 0.1),
    ],
    ids=["stock", "paddleocr scaling"],
)
def test_rapidocr_finds_more_far_text_with_only_the_detector_file_swapped(
    student, unseen, settings, far_gain, near_loss
):
    before = figures(unseen, settings)
    after = figures(unseen, settings | {"Det.model_path": str(student / "detector.onnx")})
    assert after.far_recall > before.far_recall + far_gain
    assert after.near_recall >= before.near_recall - near_loss
    assert after.precision > 0.7


def test_the_students_reader_works_in_rapidocr_too(student, unseen):
    truth, image = unseen[4]
    files = {
        "Det.model_path": str(student / "detector.onnx"),
        "Rec.model_path": str(student / "reader.onnx"),
    }
    assert set(RapidOCR(params=files)(image).txts) & {label.text for label in truth.labels}


def test_the_docs_examples_run_and_find_the_same_text(student, unseen, tmp_path, monkeypatch):
    truth, image = unseen[4]
    shutil.copytree(student, tmp_path / "run/student")
    cv2.imwrite(tmp_path / "street.png", image)
    monkeypatch.chdir(tmp_path)
    python, rapid, plain = scopes = {}, {}, {}
    examples = re.findall("```python(.*?)```", (ROOT / "docs/student.md").read_text(), re.DOTALL)
    for example, scope in zip(examples, scopes, strict=True):
        exec(example, scope)
    ours = stack(one.quad for one in python["found"])
    assert (
        {one.text for one in python["found"]}
        & set(rapid["result"].txts)
        & {w.text for w in truth.labels}
    )
    for boxes in (rapid["result"].boxes, plain["boxes"]):
        assert (ious(ours, stack(boxes)).max(1) > 0.5).all()


def test_the_student_gives_the_same_boxes_in_half_precision(student, unseen):
    half = convert_float_to_float16(onnx.load(student / "detector.onnx"), keep_io_types=True)
    full, half = (
        OnnxDetector((student / "detector.onnx").read_bytes()),
        OnnxDetector(half.SerializeToString()),
    )
    fits = []
    for _, image in unseen[::3]:
        for one, other in ((full, half), (half, full)):
            sure, faint = (
                stack(d.quad for d in m.detect(image, s)) for m, s in ((one, 0.5), (other, 0.45))
            )
            fits += list(ious(sure, faint).max(1, initial=0))
    assert len(fits) > 30
    assert min(fits) > 0.7
    assert np.median(fits) > 0.99


@pytest.fixture(scope="module")
def chinese_font():
    """Training draws none of its letters with this."""
    path = Path("/usr/share/fonts/truetype/wqy/wqy-microhei.ttc")
    if not path.is_file():
        fonts = install_tools(ROOT / ".tools/fonts", ["font-ttf-noto-cjk"]).parent
        path = min(fonts.rglob("*.[ot]t[cf]"))
    return lambda size: ImageFont.truetype(path, size)


def test_the_trained_reader_keeps_its_alphabet_and_still_reads_chinese(student, chinese_font):
    run, teacher = RunFolder(student.parent), PP_OCR_READER.read_bytes()
    scenes = load_scenes(run.store, Round(run.read_job(), run.store).training)
    settings = structs.replace(Recipe().reader_training, steps=50, ema_decay=0.9)
    trained = train_reader(Course(teacher, scenes, [], settings))
    old, new = map(onnx.load_from_string, (teacher, trained))
    assert trained != teacher
    assert (old.metadata_props[0], old.opset_import) == (new.metadata_props[0], new.opset_import)
    rng, crops = np.random.default_rng(0), []
    common = [bytes([a, b]).decode("gb2312") for a in range(0xB0, 0xD7) for b in range(0xA1, 0xFF)]
    texts = ["".join(rng.choice(common, 3)) for _ in range(120)]
    for text in texts:
        sign = draw_sign([(text, draw_ink(text, chinese_font(48), rng))], rng, contrast=70)
        crop = cv2.resize(
            rectify(sign.image, sign.words[0].quad), (70, 26), interpolation=cv2.INTER_AREA
        )
        crops.append(degrade(crop, rng, max_blur_px=0.7))
    before, after = (
        np.mean(
            [
                one.text == text
                for one, text in zip(OnnxReader(model).read(crops), texts, strict=True)
            ]
        )
        for model in (teacher, trained)
    )
    assert before > 0.85
    assert after >= before - MAX_NEAR_LOSS


@pytest.mark.parametrize(
    ("size_px", "count"), [(13, 30), (20, 20), (130, 3)], ids=["page", "dense sign", "large"]
)
def test_the_student_still_reads_text_unlike_its_footage(student, chinese_font, size_px, count):
    page, font = Image.new("RGB", (960, 640), "white"), chinese_font(size_px)
    lines = [
        f"Gate {n + 10}" + " opens for boarding 登机口已开放" * (count > 3) for n in range(count)
    ]
    for number, line in enumerate(lines):
        ImageDraw.Draw(page).text((40, 20 + 1.45 * size_px * number), line, "black", font)
    before, after = (
        {letters(one.text) for one in farread.load(model)(np.array(page))}
        & set(map(letters, lines))
        for model in (PP_OCR, student)
    )
    assert len(after) >= len(before) > 0.8 * count


def test_the_student_still_finds_text_that_runs_downward(student, chinese_font):
    page = Image.new("RGB", (960, 320), "white")
    for number, text in enumerate(("HOTEL", "PARK", "中华书局", "安全出口", "SALE", "北京饭店")):
        ImageDraw.Draw(page).text(
            (60 + 150 * number, 60), "\n".join(text), "black", chinese_font(30)
        )
    for model in (PP_OCR, student):
        sizes = [np.ptp(one.quad, axis=0) for one in farread.load(model)(np.array(page))]
        assert sum(height > 2 * width for width, height in sizes) == 6

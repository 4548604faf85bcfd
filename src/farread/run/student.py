"""The student folder. It holds no pixels, transcripts or paths from the footage."""

from dataclasses import dataclass

from farread.documents import encode_document, read_document
from farread.evaluation.proof import Verdict
from farread.models import bundle
from farread.models.files import ModelFile
from farread.models.settings import DetectorSettings
from farread.run.job import Lineage, model_key
from farread.run.store import Store, digest
from farread.video.clips import Stretch

CARD = "student.json"
MODEL_CARD = "README.md"

FIRST_READER = "teacher/reader.onnx"
"""It confirms the seeds of any run that learns on from this student."""

FILES = (
    *(CARD, MODEL_CARD, FIRST_READER, "detector.onnx", "reader.onnx"),
    *(f"detector/{name}" for name in bundle.FILES),
)
"""Every name that a student folder can have."""


@dataclass(frozen=True)
class StudentCard:
    detector: Lineage
    reader: Lineage
    """The files that this card speaks of."""
    settings: DetectorSettings
    """What it is calibrated for, for those who run it elsewhere."""
    deploy_size: int
    verdict: Verdict
    trained_on: tuple[Stretch, ...]


def student_files(card: StudentCard, model_card: str, store: Store) -> dict[str, bytes]:
    if bundle.is_bundle(detector := store.read(model_key(card.detector.model))):
        files = {f"detector/{name}": part for name, part in bundle.unbundle(detector).items()}
    else:
        files = {"detector.onnx": detector}
    return files | {
        "reader.onnx": store.read(model_key(card.reader.model)),
        FIRST_READER: store.read(model_key(card.reader.first)),
        MODEL_CARD: model_card.encode(),
        CARD: encode_document(card),
    }


def card_of(file: ModelFile) -> StudentCard | None:
    """The card beside a model, if that is a student's."""
    if not (path := file.path.parent / CARD).is_file():
        return None
    card = read_document(path, StudentCard)
    return card if digest(file.content) in (card.detector.model, card.reader.model) else None

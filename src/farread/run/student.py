"""The student folder. It holds no pixels, transcripts or paths from the footage."""

from dataclasses import dataclass
from pathlib import Path

from farread.atomic import write_whole
from farread.documents import read_document, write_document
from farread.evaluation.proof import Verdict
from farread.models.pair import ModelPair
from farread.models.settings import STOCK, DetectorSettings
from farread.run.store import digest
from farread.video.clips import Stretch

CARD = "student.json"


@dataclass(frozen=True)
class StudentCard:
    detector: str
    """The digest of the file that this card speaks of."""
    settings: DetectorSettings
    verdict: Verdict
    trained_on: tuple[Stretch, ...]


def write_student(
    folder: Path, pair: ModelPair, verdict: Verdict, trained_on: tuple[Stretch, ...]
) -> None:
    write_whole(folder / "detector.onnx", pair.detector)
    write_whole(folder / "reader.onnx", pair.reader)
    write_document(folder / CARD, StudentCard(digest(pair.detector), STOCK, verdict, trained_on))


def card_of(pair: ModelPair) -> StudentCard | None:
    """The card beside the detector, if that is a student."""
    if pair.folder is None or not (pair.folder / CARD).is_file():
        return None
    card = read_document(pair.folder / CARD, StudentCard)
    return card if card.detector == digest(pair.detector) else None

"""The student folder. It holds no pixels, transcripts or paths from the footage."""

from dataclasses import dataclass

from farread.documents import encode_document, read_document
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


def student_files(
    pair: ModelPair, verdict: Verdict, trained_on: tuple[Stretch, ...]
) -> dict[str, bytes]:
    card = encode_document(StudentCard(digest(pair.detector), STOCK, verdict, trained_on))
    return {"detector.onnx": pair.detector, "reader.onnx": pair.reader, CARD: card}


def card_of(pair: ModelPair) -> StudentCard | None:
    """The card beside the detector, if that is a student."""
    if pair.folder is None or not (pair.folder / CARD).is_file():
        return None
    card = read_document(pair.folder / CARD, StudentCard)
    return card if card.detector == digest(pair.detector) else None


def learnt_by(pair: ModelPair) -> tuple[Stretch, ...]:
    return card.trained_on if (card := card_of(pair)) else ()

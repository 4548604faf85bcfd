"""A run's teacher, and the first teacher that it comes from if it is a student."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from farread.errors import InputError
from farread.models.files import ModelFile
from farread.models.pair import ModelPair, find_files, find_reader
from farread.run.job import SAVED_PREDICTIONS, Lineage, model_key
from farread.run.store import Store, digest
from farread.run.student import CARD, FIRST_READER, card_of
from farread.video.clips import Stretch


@dataclass(frozen=True)
class Teacher:
    detector: Lineage
    reader: Lineage
    models: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """By digest. Those that a run has stored already may be left out."""
    trained_on: tuple[Stretch, ...] = ()

    @property
    def pair(self) -> ModelPair:
        return ModelPair(self.models[self.detector.model], self.models[self.reader.model])

    def store_in(self, store: Store) -> None:
        for name, model in self.models.items():
            if not store.has(model_key(name)):
                store.write(model_key(name), model)


def find_teacher(detector: str | None, reader: str | None) -> Teacher:
    """The names are as for `find_files`."""
    file, reader_file = find_files(detector, reader)
    teacher, own = _with_reader(reader_file), digest(file.content)
    card = card_of(file)
    return Teacher(
        card.detector if card else Lineage(own, own, file.name),
        teacher.reader,
        {**teacher.models, own: file.content},
        tuple(sorted({*teacher.trained_on, *(card.trained_on if card else ())})),
    )


def find_reader_alone(name: str | None) -> Teacher:
    """With saved predictions for its detector."""
    return _with_reader(find_reader(name))


def _with_reader(file: ModelFile) -> Teacher:
    own, card, path = digest(file.content), card_of(file), file.path.parent / FIRST_READER
    if card is None and not file.is_student:
        return Teacher(SAVED_PREDICTIONS, Lineage(own, own, file.name), {own: file.content})
    first = path.read_bytes() if path.is_file() else b""
    if card is None or digest(first) != card.reader.first:
        raise InputError(
            f"{file.path}: a student's reader may not confirm seeds, and its {CARD} or "
            f"{FIRST_READER} is missing or changed; copy the whole student folder, or name the "
            "first teacher's reader with --reader"
        )
    models = {own: file.content, card.reader.first: first}
    return Teacher(SAVED_PREDICTIONS, card.reader, models, card.trained_on)

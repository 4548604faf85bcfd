"""A run folder: `run.json`, the artifacts, the student and the report."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from os import PathLike
from pathlib import Path

import filelock

from farread.atomic import remove_drafts
from farread.documents import read_document, write_document
from farread.errors import InputError
from farread.models.pair import ModelPair
from farread.paths import as_output_folder
from farread.run import student
from farread.run.job import Job, model_key
from farread.run.store import FolderStore

JOB_FILE = "run.json"
ARTIFACTS = "artifacts"

RUN_FILE = re.compile(
    rf"run\.json|report\.html|student/({'|'.join(map(re.escape, student.FILES))})"
    r"|artifacts/[a-z]+/[0-9a-f]{32}(|\.msgpack|/state\.safetensors|/step-\d+\.(onnx|zip))"
)
"""The names in a run folder that are farread's."""


class RunFolder:
    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        self.student = self.path / "student"
        self.earlier_student = self.path / "earlier-student"
        self.report = self.path / "report.html"
        self._job_file = self.path / JOB_FILE
        self._artifacts = self.path / ARTIFACTS

    @cached_property
    def store(self) -> FolderStore:
        return FolderStore(self._artifacts)

    @property
    def exists(self) -> bool:
        return self._job_file.is_file()

    def read_job(self) -> Job:
        if not self.exists:
            raise InputError(f"{self.path}: not a run folder, since it has no run.json")
        return read_document(self._job_file, Job)

    def write_job(self, job: Job) -> None:
        write_document(self._job_file, job)

    def teacher(self) -> ModelPair:
        job = self.read_job()
        return ModelPair(*(self.store.read(model_key(m.model)) for m in (job.detector, job.reader)))

    def read_good_student(self) -> dict[str, bytes]:
        """The student's files by name, if there is one and it was better than its teacher."""
        paths = {name: self.student / name for name in student.FILES}
        if not (card := paths[student.CARD]).is_file():
            return {}
        if read_document(card, student.StudentCard).verdict.outcome != "better":
            return {}
        return {name: path.read_bytes() for name, path in paths.items() if path.is_file()}

    def check_usable(self) -> None:
        """Refuse to start a run where it would replace something of the user's."""
        as_output_folder(self.path)
        for path in () if self.exists else (self.student, self.earlier_student, self.report):
            if path.exists():
                raise InputError(f"{path}: not from a farread run, and a run would replace it")

    @contextmanager
    def locked(self) -> Iterator[None]:
        self._artifacts.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(self._artifacts / "lock").acquire(blocking=False)
        except filelock.Timeout as error:
            raise InputError(f"{self.path}: another farread is working in this folder") from error
        with lock:
            for folder in (self._artifacts, self.student, self.earlier_student):
                remove_drafts(folder)
            yield

"""A job's run folder, as its driver prepares and surveys it. Every call can be repeated."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from farread.documents import decode_document, encode_document
from farread.errors import InputError
from farread.evaluation.proof import Verdict
from farread.run import tasks
from farread.run.folder import ARTIFACTS, JOB_FILE, RUN_FILE
from farread.run.job import Job, Skipped, model_key
from farread.run.plan import Goal, Phase, about_to_train, phases
from farread.run.student import CARD, StudentCard
from farread.run.teacher import Teacher
from farread.stopping import check_stop
from farread_services import keys
from farread_services.bucket import Blob, Bucket
from farread_services.gateway.records import Request, SetAside, Tally
from farread_services.orders import service_for
from farread_services.stores import artifacts_of, folder_of

_TRAINING_FOLDERS = (
    *(task.folder for task in (tasks.TrainTask, tasks.TrainReaderTask, tasks.ProveTask)),
    tasks.CHECKPOINTS,
)


def run_files(bucket: Bucket, job_id: str, below: str = "") -> Iterator[tuple[str, Blob]]:
    """Each file that farread wrote in the job's run folder, with its name there."""
    for blob in bucket.list(keys.run_folder(job_id) + below):
        check_stop()
        if RUN_FILE.fullmatch(name := blob.key.removeprefix(keys.run_folder(job_id))):
            yield name, blob


class Workspace:
    def __init__(self, bucket: Bucket, job_id: str) -> None:
        self.artifacts, self._folder = artifacts_of(bucket, job_id), folder_of(bucket, job_id)
        self.done: set[str] = set()
        """The keys of the artifacts that exist. One listing costs less than asking for each."""
        self._bucket, self._job_id = bucket, job_id

    def take_stock(self) -> int:
        """Fill `done`, and give the folder's size in bytes."""
        self.done, size = set(), 0
        for name, blob in run_files(self._bucket, self._job_id):
            self.done.add(name.removeprefix(f"{ARTIFACTS}/"))
            size += blob.size
        return size

    def furnish(self, request: Request, teachers: Mapping[str, Teacher]) -> None:
        """Bring in earlier jobs' labels, the teacher, and the videos' places."""
        for earlier in request.from_jobs:
            for name, blob in run_files(self._bucket, earlier, f"{ARTIFACTS}/"):
                key = name.removeprefix(f"{ARTIFACTS}/")
                if key not in self.done and not key.startswith(_TRAINING_FOLDERS):
                    with suppress(FileNotFoundError):  # that job is being deleted, so redo the work
                        self._bucket.copy(blob.key, self.artifacts.place_of(key))
                        self.done.add(key)
        wanted = (request.detector, request.reader)
        needed = (request.detector.model, request.reader.model, request.reader.first)
        if not set(map(model_key, needed)) <= self.done:
            allowed = {(teacher.detector, teacher.reader): teacher for teacher in teachers.values()}
            if wanted not in allowed:
                raise InputError("the operator no longer allows this job's teacher")
            allowed[wanted].store_in(self.artifacts)
        for video in request.videos:
            self._bucket.write(keys.footage(self._job_id, video.recording), encode_document(video))

    def write_job(self, request: Request, set_aside: Sequence[SetAside]) -> Job:
        """The job without what is set aside, which is also kept as `run.json`."""
        dropped = {one.video: one.reason for one in set_aside if one.clip is None}
        videos = tuple(video for video in request.videos if video.name not in dropped)
        if not videos:
            raise InputError("every video was set aside")
        learnt = set(request.trained_on)
        if self._folder.has(JOB_FILE):
            learnt.update(decode_document(self._folder.read(JOB_FILE), Job, JOB_FILE).trained_on)
        failed = (Skipped(name, why.replace(f" {name}:", "")) for name, why in dropped.items())
        job = replace(
            replace(request, videos=videos).job(),
            trained_on=tuple(sorted(learnt)),
            set_aside=tuple(sorted({one.clip for one in set_aside if one.clip})),
            skipped=(*request.skipped, *failed),
        )
        job.check_holdout()
        self._keep(job)
        return job

    def note_training(self, job: Job) -> None:
        self._keep(about_to_train(job, self.artifacts))

    def _keep(self, job: Job) -> None:
        self._folder.write(JOB_FILE, encode_document(job))

    def next_phase(self, job: Job, goal: Goal) -> tuple[list[Tally], Phase | None]:
        """The first phase with work left, and the tallies of all stages up to its end."""
        tallies: list[Tally] = []
        for phase in phases(job, self.artifacts, goal):
            for number, stage in enumerate(filter(None, phase)):
                done = sum(task.key in self.done for task in stage)
                tallies.append(
                    Tally(stage[0].title, service_for(stage[0]), done, len(stage), number > 0)
                )
            if any(tally.done < tally.total for tally in tallies):
                return tallies, phase
        return tallies, None

    def verdict(self) -> Verdict:
        return decode_document(self._folder.read(f"student/{CARD}"), StudentCard, CARD).verdict

"""How jobs and queues stand, as messages and as metrics. It asks neither Redis nor the store."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from google.protobuf.timestamp_pb2 import Timestamp

from farread.v1 import gateway_pb2 as pb
from farread_services import metrics
from farread_services.gateway.dispatch import Dispatcher
from farread_services.gateway.jobs import Jobs
from farread_services.gateway.records import Record, Tally
from farread_services.orders import VERSION

MAX_SET_ASIDE = 100


class Status:
    def __init__(self, jobs: Jobs, dispatcher: Dispatcher) -> None:
        self._jobs, self._dispatcher = jobs, dispatcher

    def of(self, record: Record) -> pb.Job:
        state, reason = self._state(record)
        beats = self._dispatcher.beats_of(record.id) if record.state == "running" else []
        shares = defaultdict[str, float](float)
        for beat in beats:
            shares[beat.title] += beat.progress
        stages = (
            pb.StageProgress(
                title=tally.title,
                service=tally.service,
                done=min(tally.done + shares[tally.title], tally.total),
                total=tally.total,
            )
            for tally in record.stages
        )
        set_aside = (
            pb.SetAside(
                video=one.video,
                start_frame=one.clip.start if one.clip else 0,
                stop_frame=one.clip.stop if one.clip else 0,
                reason=one.reason,
            )
            for one in record.set_aside[:MAX_SET_ASIDE]
        )
        seconds, nanos = divmod(record.created_ns, 10**9)
        return pb.Job(
            id=record.id,
            state=pb.JobState.Value(f"JOB_STATE_{state.upper()}"),
            reason=reason,
            create_time=Timestamp(seconds=seconds, nanos=nanos),
            video_count=record.video_count,
            stages=stages,
            set_aside=set_aside,
            set_aside_count=len(record.set_aside),
            run_bytes=record.run_bytes,
            video_bytes=record.video_bytes,
            verdict=record.verdict,
            verdict_reason=record.verdict_reason,
        )

    def update_metrics(self) -> None:
        states, depths = Counter[str](), Counter[str]()
        for record in self._jobs.records.values():
            states[self._state(record)[0]] += 1
            for tally, count in _ready(record):
                depths[tally.service] += count
        for state in ("running", "paused", "succeeded", "failed", "cancelled"):
            metrics.JOBS.labels(state).set(states[state])
        for service, lane in self._dispatcher.lanes.items():
            metrics.QUEUE_DEPTH.labels(service).set(depths[service])
            metrics.QUEUE_AGE.labels(service).set(lane.longest_wait_seconds)
            metrics.WORKERS.labels(service).set(len(lane.beats))

    def _state(self, record: Record) -> tuple[str, str]:
        if (driver := self._jobs.drivers.get(record.id)) is None:
            return record.state, record.reason
        dispatcher = self._dispatcher
        troubles = (
            dispatcher.trouble,
            driver.paused,
            *(b.paused for b in dispatcher.beats_of(record.id)),
        )
        if trouble := next(filter(None, troubles), ""):
            return "paused", trouble
        for tally, _ in _ready(record):
            if VERSION not in (found := {b.version for b in dispatcher.lanes[tally.service].beats}):
                which = " of the gateway's version" if found else ""
                return "running", f"no {tally.service} worker{which} is running"
        return "running", ""


def _ready(record: Record) -> Iterator[tuple[Tally, int]]:
    """The stages that have tasks ready or running, and how many."""
    before = 0
    for tally in record.stages if record.state == "running" else ():
        if (count := (before if tally.follows else tally.total) - tally.done - tally.failed) > 0:
            yield tally, count
        before = tally.done

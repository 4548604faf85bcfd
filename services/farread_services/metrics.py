"""The Prometheus metrics."""

from prometheus_client import Counter, Gauge, Histogram

JOBS = Gauge("farread_jobs", "Jobs in each state.", ["state"])
WORKERS = Gauge("farread_workers", "Replicas that take work.", ["service"])
QUEUE_DEPTH = Gauge("farread_queue_depth", "Tasks that are ready or running.", ["service"])
QUEUE_AGE = Gauge("farread_queue_age_seconds", "The longest wait for a worker.", ["service"])

STAGE_SECONDS = Histogram(
    "farread_stage_seconds",
    "The time that a finished task took.",
    ["stage"],
    buckets=(0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 3000),
)
FRAMES = Counter("farread_frames", "Frames in finished clips. Its rate is the speed.", ["stage"])
RETRIES = Counter("farread_retries", "Tasks begun again after an error or a death.", ["stage"])
FAILURES = Counter("farread_failures", "Tasks that were given up.", ["stage"])

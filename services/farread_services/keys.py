"""Where things are in the bucket. Every other key is the user's, and is only ever read."""

JOBS = "jobs/"
OWN = "farread/"
VIDEOS = f"{OWN}videos/"
UPLOADS = f"{OWN}uploads/"
RECORDS = f"{OWN}records/"


def run_folder(job_id: str) -> str:
    return f"{JOBS}{job_id}/"


def records(job_id: str) -> str:
    return f"{RECORDS}{job_id}/"


def footage(job_id: str, recording: str) -> str:
    """Tells a worker where a recording's files are."""
    return f"{records(job_id)}footage/{recording}.json"

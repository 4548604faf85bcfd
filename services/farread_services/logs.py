"""Logs as one JSON object a line, on standard error."""

import json
import logging
from datetime import UTC, datetime

from farread_services.config import Config

log = logging.getLogger("farread")

FIELDS = ("job", "stage", "clip", "attempt", "seconds")
"""What a call may pass as `extra`."""


class _Json(logging.Formatter):
    def __init__(self, service: str, config: Config) -> None:
        super().__init__()
        self._service, self._redact = service, config.redact

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(),
            "level": record.levelname.lower(),
            "service": self._service,
            "message": self._redact(super().format(record)),
        }
        return json.dumps(entry | {k: v for k, v in vars(record).items() if k in FIELDS})


def log_as_json(service: str, config: Config) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Json(service, config))
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    log.setLevel(logging.INFO)
    for name in ("streaq", "coredis", "urllib3"):  # they repeat what we log, at every retry
        logging.getLogger(name).setLevel(logging.CRITICAL)

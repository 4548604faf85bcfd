"""What the operator sets, through the environment. docs/services.md lists it."""

import os
from typing import Annotated
from urllib.parse import unquote, urlsplit

import msgspec
from msgspec import Meta, field

from farread.errors import InputError
from farread.recipe import Tracking
from farread.run.teacher import Teacher, find_teacher


class Config(msgspec.Struct, frozen=True, rename=lambda name: f"FARREAD_{name.upper()}"):
    token: Annotated[str, Meta(pattern=r"\A[!-~]{16,}\Z")]
    s3_url: Annotated[str, Meta(pattern=r"\Ahttps?://[^/@\s]+/?\Z")]
    access_key: str = field(name="AWS_ACCESS_KEY_ID")
    secret_key: str = field(name="AWS_SECRET_ACCESS_KEY")
    region: str | None = field(default=None, name="AWS_REGION")
    bucket: Annotated[str, Meta(pattern=r"\A[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]\Z")] = "farread"
    redis_url: Annotated[str, Meta(pattern=r"\Arediss?://")] = "redis://127.0.0.1:6379"
    tls_cert: str | None = None
    tls_key: str | None = None
    teacher: str | None = None
    reader: str | None = None
    other_teachers: Annotated[str, Meta(pattern=r"\A([\w.-]+=[^,]+(,|\Z))*\Z")] = ""
    carrier_model: str = Tracking().carrier_model
    allow_cotracker: bool = False
    lease_seconds: Annotated[float, Meta(ge=1, le=3600)] = 20
    max_upload_bytes: Annotated[int, Meta(ge=1, le=150 * 2**30)] = 128 * 2**30
    max_unfinished_jobs: Annotated[int, Meta(ge=1)] = 1000
    abandon_seconds: Annotated[float, Meta(ge=1)] = 7 * 24 * 3600

    def __repr__(self) -> str:
        return "Config(...)"

    def redact(self, text: str) -> str:
        password = urlsplit(self.redis_url).password or ""
        for secret in filter(None, (self.token, self.secret_key, password, unquote(password))):
            text = text.replace(secret, "[secret]")
        return text

    def load_teachers(self) -> dict[str, Teacher]:
        """By the name that a request gives. The default one has none."""
        others = (entry.split("=", 1) for entry in self.other_teachers.split(",") if entry)
        default = find_teacher(self.teacher, self.reader)
        return {"": default} | {name: find_teacher(model, None) for name, model in others}


def read_config() -> Config:
    try:
        config = msgspec.convert({k: v for k, v in os.environ.items() if v}, Config, strict=False)
    except msgspec.ValidationError as error:
        cause = str(error).replace("Object missing required field", "it lacks").replace("$.", "")
        raise InputError(f"the environment is not valid: {cause}; see docs/services.md") from error
    if bool(config.tls_cert) != bool(config.tls_key):
        raise InputError("FARREAD_TLS_CERT and FARREAD_TLS_KEY must be set together")
    return config

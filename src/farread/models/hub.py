"""Downloading a model from the Hugging Face hub."""

import logging
from pathlib import Path

import huggingface_hub

from farread.errors import InputError
from farread.models import bundle
from farread.models.families import is_transformers_name

DEFAULT_DETECTOR = "PaddlePaddle/PP-OCRv6_small_det_onnx"
DEFAULT_READER = "PaddlePaddle/PP-OCRv6_small_rec_onnx"
PINNED_REVISIONS = {
    DEFAULT_DETECTOR: "28fe5895c24fd108c19eb3e8479f4ab385fbfc62",
    DEFAULT_READER: "b8f84f0b80c529de40b4fbb3544b84fa7233a513",
}

APACHE_MODELS = (
    *(*PINNED_REVISIONS, "builtin"),
    *("IDEA-Research/grounding-dino-tiny", "IDEA-Research/grounding-dino-base"),
)


def licence_of(name: str) -> str:
    return "Apache-2.0" if name.partition("@")[0] in APACHE_MODELS else "not known to farread"


def download(name: str) -> Path:
    """Fetch `owner/name` or `owner/name@revision` into the hub's cache, and give its path."""
    repository, _, revision = name.partition("@")
    fetch = huggingface_hub.hf_hub_download  # this first use sets up the library's logging
    pinned = revision or PINNED_REVISIONS.get(repository)
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # its retries bury our one line
    try:
        if is_transformers_name(repository):
            files = list(bundle.FILES)
            return Path(
                huggingface_hub.snapshot_download(repository, revision=pinned, allow_patterns=files)
            )
        fetch(repository, "inference.yml", revision=pinned)
        return Path(fetch(repository, "inference.onnx", revision=pinned))
    except Exception as error:  # the hub's own errors, its HTTP client's and the disk's
        raise InputError(
            f"{name}: no such path, and the Hugging Face hub did not give it "
            f"({type(error).__name__}); name a folder that holds the models instead, or 'builtin'"
        ) from error

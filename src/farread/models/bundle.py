"""A transformers folder as one string of bytes, so that it is stored like any other model."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

CONFIG, WEIGHTS = "config.json", "model.safetensors"
FILES = (
    *(CONFIG, WEIGHTS, "preprocessor_config.json", "processor_config.json", "added_tokens.json"),
    *("special_tokens_map.json", "tokenizer.json", "tokenizer_config.json", "vocab.txt"),
)
"""What transformers reads. Pickled weights are not among them."""


def is_bundle(model: bytes) -> bool:
    return model.startswith(b"PK")


def bundle_folder(folder: Path) -> bytes:
    return bundle({n: (folder / n).read_bytes() for n in FILES if (folder / n).is_file()})


def bundle(files: Mapping[str, bytes]) -> bytes:
    """A zip file that depends on nothing but the names and contents."""
    with io.BytesIO() as content:
        with zipfile.ZipFile(content, "w") as archive:
            for name in sorted(files):
                entry = zipfile.ZipInfo(name)
                entry.create_system = 0
                archive.writestr(entry, files[name])
        return content.getvalue()


def config_of(model: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(model)) as archive:
        return archive.read(CONFIG)


def unbundle(model: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(model)) as archive:
        return {name: archive.read(name) for name in FILES if name in archive.namelist()}

"""Arrays with a versioned JSON header, as safetensors: nothing in such a file can run."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from sevens.errors import SevensError
from sevens_agents.storage.files import check_version, reason, write_file

MAX_BYTES = 2**31
Tensors = dict[str, NDArray[Any]]


class ForeignFileError(SevensError):
    """A file that Sevens never wrote, and not one of its own that is damaged."""


def write_tensors(
    path: Path, what: str, version: int, header: Mapping[str, Any], tensors: Tensors
) -> None:
    header = {"format": what, "format_version": version, **header}
    plain = {name: np.require(array, requirements="C") for name, array in tensors.items()}
    metadata = {"sevens": json.dumps({**header, "sha256": _checksum(header, plain)})}
    write_file(path, safetensors.numpy.save(plain, metadata))


def read_tensors(path: Path, what: str, newest: int) -> tuple[dict[str, Any], Tensors]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise SevensError(f"the {what} file {path} is over the limit of {MAX_BYTES:,} bytes")
        with safetensors.safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {}).get("sevens", "{}"))
            if not isinstance(header, dict) or header.get("format") != what:
                raise ForeignFileError(f"{path} is a safetensors file, but not a Sevens {what}")
            check_version(path, what, header.get("format_version"), newest)
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        stated = header.pop("sha256", None)  # 0.1.0 wrote none
        if stated is not None and stated != _checksum(header, tensors):
            raise SevensError(f"{path} is damaged (its checksum is wrong); restore it from a copy")
        return header, tensors
    except SevensError:
        raise
    except OSError as error:
        raise SevensError(f"cannot read the {what} file {path}: {reason(error)}") from None
    except (safetensors.SafetensorError, ValueError, TypeError, RecursionError) as error:
        if path.suffix.lower() != ".safetensors":
            raise ForeignFileError(f"{path} is not a Sevens {what} file") from None
        raise SevensError(
            f"{path} is damaged, or is not a Sevens {what} file ({error}); restore it from a copy"
        ) from None


def _checksum(header: Mapping[str, Any], tensors: Tensors) -> str:
    names = sorted(tensors)
    layout = [[name, tensors[name].dtype.name, tensors[name].shape] for name in names]
    digest = hashlib.sha256(json.dumps([header, layout]).encode())
    for name in names:
        digest.update(tensors[name].tobytes())
    return digest.hexdigest()

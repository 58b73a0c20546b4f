"""Arrays with a versioned JSON header, as safetensors: nothing in such a file can run."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from sevens.errors import SevensError
from sevens_agents.files import check_version, reason, write_file

MAX_BYTES = 2**31
Tensors = dict[str, NDArray[Any]]


def write_tensors(
    path: Path, what: str, version: int, header: Mapping[str, Any], tensors: Tensors
) -> None:
    metadata = {"sevens": json.dumps({"format": what, "format_version": version, **header})}
    plain = {name: np.require(array, requirements="C") for name, array in tensors.items()}
    write_file(path, safetensors.numpy.save(plain, metadata))


def read_tensors(path: Path, what: str, newest: int) -> tuple[dict[str, Any], Tensors]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise SevensError(f"the {what} file {path} is over the limit of {MAX_BYTES:,} bytes")
        with safetensors.safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {}).get("sevens", "{}"))
            if not isinstance(header, dict) or header.get("format") != what:
                raise SevensError(f"{path} is a safetensors file, but not a Sevens {what}")
            check_version(path, what, header.get("format_version"), newest)
            return header, {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except SevensError:
        raise
    except OSError as error:
        raise SevensError(f"cannot read the {what} file {path}: {reason(error)}") from None
    except (safetensors.SafetensorError, ValueError, TypeError, RecursionError) as error:
        raise SevensError(
            f"{path} is damaged, or is not a Sevens {what} file ({error}); restore it from a copy"
        ) from None

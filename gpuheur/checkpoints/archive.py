"""Nested dicts, lists, numbers and arrays in one file: a zip of a JSON record and .npy arrays."""

import json
import zipfile
from typing import Any, BinaryIO

import numpy as np

RECORD = "record.json"
MOST_INLINE = 64
"""A smaller array is written into the record."""


def write(file: BinaryIO, record: dict[str, Any]) -> None:
    with zipfile.ZipFile(file, "w") as archive:

        def encode(value: Any) -> Any:
            if isinstance(value, np.generic):
                return value.item()
            if not isinstance(value, np.ndarray):
                return float(value)
            if value.dtype.hasobject:
                return {"$ragged": list(value)}
            if value.size <= MOST_INLINE:
                return {"$array": [value.dtype.str, value.shape, value.ravel().tolist()]}
            name = f"{len(archive.filelist)}.npy"
            with archive.open(name, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, value, allow_pickle=False)
            return {"$file": name}

        archive.writestr(RECORD, json.dumps(record, default=encode))


def read(file: BinaryIO) -> dict[str, Any]:
    """Every member is checked against its CRC before it is parsed."""
    with zipfile.ZipFile(file) as archive:
        if any(member.compress_type for member in archive.filelist):  # It could be of any size.
            raise ValueError("it is compressed")
        if damaged := archive.testzip():
            raise ValueError(f"{damaged} fails its checksum")

        def decode(entry: dict[str, Any]) -> Any:
            if "$ragged" in entry:
                return np.fromiter(entry["$ragged"], object)
            if "$array" in entry:
                kind, shape, items = entry["$array"]
                return np.array(items, kind).reshape(shape)
            if "$file" in entry:
                with archive.open(entry["$file"]) as member:
                    return np.lib.format.read_array(member, allow_pickle=False)
            return entry

        return dict(json.loads(archive.read(RECORD), object_hook=decode))

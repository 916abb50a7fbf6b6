"""Versioned `.npz` formats for frozen values that hold arrays. No pickle is involved."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, get_type_hints

import numpy as np

VERSION_KEY = "format_version"
# Only matrices are worth storing as float16, and their rounding errors average out in a product.
MIN_HALF_PRECISION_SIZE = 20_000


@dataclass(frozen=True)
class NpzFormat[Value]:
    """Attributes can be renamed freely, since `keys` fixes what they are stored as. A new key needs a new `version`."""

    value_type: type[Value]
    version: int
    # The key of each attribute, by class. The keys of nested values are joined with dots.
    keys: Mapping[type, Mapping[str, str]]

    def serialise(self, value: object, *, half_precision: bool = False) -> bytes:
        """`value` is of `value_type` or, for hashing a part of it, of another class in `keys`."""
        arrays: dict[str, Any] = dict(self._flatten(value, ()))
        for key, array in arrays.items():
            if half_precision and array.dtype.kind == "f" and array.size >= MIN_HALF_PRECISION_SIZE:
                arrays[key] = array.astype(np.float16)
        buffer = io.BytesIO()
        np.savez(buffer, allow_pickle=False, **arrays | {VERSION_KEY: self.version})
        return buffer.getvalue()

    def deserialise(self, data: bytes) -> Value:
        """Raises ValueError if `data` is damaged or has another format version."""
        name = self.value_type.__name__
        try:
            with np.load(io.BytesIO(data), allow_pickle=False) as archive:
                # Release 0.1.0 wrote version 1 without VERSION_KEY, and began each key with a dot.
                arrays = {key.removeprefix("."): archive[key] for key in archive}
            if (version := int(arrays.get(VERSION_KEY, 1))) != self.version:
                raise ValueError(f"The stored {name} has format version {version}, and {self.version} is expected.")
            value: Value = self._restore(self.value_type, arrays, ())
        except (zipfile.BadZipFile, zlib.error, LookupError, EOFError, OSError, RuntimeError) as error:
            raise ValueError(f"The stored {name} is damaged.") from error
        return value

    def _flatten(self, value: Any, path: tuple[str, ...]) -> Iterator[tuple[str, np.ndarray]]:
        if type(value) not in self.keys:
            yield ".".join(path), np.frombuffer(value, np.uint8) if isinstance(value, bytes) else np.asarray(value)
        for attribute, key in self.keys.get(type(value), {}).items():
            yield from self._flatten(getattr(value, attribute), (*path, key))

    def _restore(self, annotation: Any, arrays: Mapping[str, np.ndarray], path: tuple[str, ...]) -> Any:
        # An attribute that is annotated with an interface gets the implementation that `keys` lists.
        if record_type := next((listed for listed in self.keys if annotation in listed.__mro__), None):
            annotations, keys = get_type_hints(record_type), self.keys[record_type]
            return record_type(**{name: self._restore(annotations[name], arrays, (*path, keys[name])) for name in keys})
        array = arrays[".".join(path)]
        if annotation is bytes:
            return array.tobytes()
        if annotation in (float, int, str):
            return annotation(array.item())
        return array.astype(np.float32) if array.dtype.kind == "f" else array


def compute_fingerprint(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]

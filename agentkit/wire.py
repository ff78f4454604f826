"""Records to JSON and back, for the journal and for the pipe to the sandbox."""

import dataclasses
import functools
import types
import typing
from typing import Any

hints = functools.cache(typing.get_type_hints)


def encode(value: Any) -> Any:
    if isinstance(value, str | int | float):  # most are, so ask this first
        return value
    if dataclasses.is_dataclass(value):
        return {f.name: encode(getattr(value, f.name)) for f in dataclasses.fields(value)}
    if isinstance(value, dict):
        return {key: encode(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [encode(item) for item in value]
    if isinstance(value, bytes):
        return value.decode("utf-8", "surrogateescape")
    return value


def decode(kind: Any, data: Any) -> Any:
    """Rebuild a value of type `kind`, or raise TypeError. Unknown fields are ignored."""
    origin, args = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):  # always `X | None`
        return None if data is None else decode(args[0], data)
    if dataclasses.is_dataclass(kind) and isinstance(kind, type) and isinstance(data, dict):
        return kind(**{k: decode(t, data[k]) for k, t in hints(kind).items() if k in data})
    if origin in (tuple, list) and isinstance(data, list):
        return origin(decode(args[0], item) for item in data)
    if origin is dict and isinstance(data, dict):
        return {key: decode(args[1], item) for key, item in data.items()}
    if kind is bytes and isinstance(data, str):
        return data.encode("utf-8", "surrogateescape")
    if origin is typing.Literal and data in args:
        return data
    if origin is None and isinstance(data, (int, float) if kind is float else kind):
        return data
    raise TypeError(f"expected {getattr(kind, '__name__', kind)}, got {data!r:.80}")

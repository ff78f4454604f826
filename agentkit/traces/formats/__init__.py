"""One file for each format of log. To read another agent's, add a file that fits `Reader`."""

import functools
import pkgutil
from collections.abc import Iterator
from importlib import import_module
from typing import Protocol, cast

from agentkit.traces.fields import Record
from agentkit.traces.log import Log
from agentkit.traces.vocabulary import Step


class Reader(Protocol):
    NAME: str  # a Trace's `format`
    TITLE: str  # for people

    def recognises(self, record: Record) -> bool:
        """Is this a record of its format? A log that is one JSON document is one record."""

    def read(self, records: Iterator[Record], log: Log) -> list[Step]: ...


@functools.cache
def readers() -> dict[str, Reader]:
    names = [f"{__name__}.{module.name}" for module in pkgutil.iter_modules(__path__)]
    found = [cast(Reader, import_module(name)) for name in names]
    return {reader.NAME: reader for reader in found}

"""Writing a file so that a failure leaves the old one whole."""

import errno
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from aucuba_engine.report.message import Message
from aucuba_engine.report.notice import Refusal


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yields a file that takes the place of `path` only once it is complete."""
    draft = path.with_name(f".aucuba-{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("x+b") as file:
            if path.is_file():
                # A private file stays private.
                draft.chmod(path.stat().st_mode | 0o200)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise Refusal(_reason(path, error)) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def refuse_to_overwrite(path: Path, sources: Iterable[Path]) -> None:
    if path.exists() and any(source.exists() and path.samefile(source) for source in sources):
        raise Refusal(
            Message("{file} is being analysed, so it can't be replaced. Pick another name.", file=path.name)
        )


def _reason(path: Path, error: OSError) -> Message:
    if isinstance(error, PermissionError):
        return Message(
            "{file} could not be saved. It may be open in another program, or the folder may be read-only.",
            file=path.name,
        )
    if error.errno == errno.ENOSPC:
        return Message("{file} could not be saved: the disk is full.", file=path.name)
    return Message("{file} could not be saved: {reason}.", file=path.name, reason=str(error.strerror))

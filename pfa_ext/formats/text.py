"""From a path to its bytes or its text, within a limit on size."""

from __future__ import annotations

import gzip
import io
import zlib
from pathlib import Path

from pfa_ext.core.errors import ArgumentError, FormatError, LimitError
from pfa_ext.core.files import PathLike

MAX_BYTES = 2**32
"""The largest file."""

MAX_INFLATION = 200
"""How many times its own size a gzip file may unpack to."""

ENCODING = (
    "name its encoding, as in encoding='cp1252' (--encoding cp1252) or "
    "encoding='utf-16' (--encoding utf-16)"
)

_ALWAYS_UNPACKED = 2**24  # a repetitive file this small is harmless at any ratio
_BLOCK = 2**22
_LINE_ENDS = ("\r\r\n", "\r\n", "\r")  # the first is what text mode on Windows makes of the second


def file_name(path: PathLike) -> str:
    """Return the name whose ending tells the format: in lower case, and without `.gz`."""
    return Path(path).name.lower().removesuffix(".gz")


def read_bytes(path: PathLike) -> bytes:
    """Return the content of a file, unpacked if it is gzipped."""
    try:
        if Path(path).stat().st_size > MAX_BYTES:
            raise LimitError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes; split it")
        data = Path(path).read_bytes()
        return _unpacked(data, path) if data.startswith(b"\x1f\x8b") else data
    except FileNotFoundError:
        raise FormatError(f"{path} does not exist; check the name and the folder") from None
    except OSError as error:
        raise FormatError(f"cannot read {path}: {error.strerror}") from None
    except MemoryError:
        raise LimitError(f"{path} does not fit in memory; split it") from None


def unpacked_limit(size: int) -> int:
    """Return the most bytes that a packed file of this size may unpack to."""
    return min(MAX_BYTES, max(_ALWAYS_UNPACKED, MAX_INFLATION * size))


def _unpacked(data: bytes, path: PathLike) -> bytes:
    packed, content = io.BytesIO(data), io.BytesIO()
    try:
        with gzip.open(packed) as file:
            while content.write(file.read(_BLOCK)):
                if content.tell() > unpacked_limit(packed.tell()):
                    raise LimitError(
                        f"{path} unpacks past the limit of {MAX_INFLATION} times its size or "
                        f"{MAX_BYTES:,} bytes; if you trust it, unpack it first"
                    )
    except (OSError, EOFError, zlib.error) as error:
        raise FormatError(f"{path} is a damaged gzip file ({error}); pack it again") from None
    return content.getvalue()


def decode(data: bytes, source: PathLike, encoding: str | None = None) -> str:
    """Return bytes as text, without byte-order marks and with `\\n` ending each line."""
    try:
        text = data.decode(encoding or "utf-8")
    except LookupError:
        raise ArgumentError(f"there is no encoding {encoding!r}; {ENCODING}") from None
    except UnicodeError as error:
        above = data.count(b"\n", 0, getattr(error, "start", 0))
        raise _not_text(source, above + 1, encoding) from None
    if "\0" in text:
        raise _not_text(source, text.count("\n", 0, text.index("\0")) + 1, encoding)
    text = text.removeprefix("\ufeff").replace("\n\ufeff", "\n")  # joined files keep each mark
    for end in _LINE_ENDS if "\r" in text else ():
        text = text.replace(end, "\n")
    return text


def _not_text(source: PathLike, line: int, encoding: str | None) -> FormatError:
    return FormatError(
        f"{source}, line {line}: this is not {encoding or 'UTF-8'} text; "
        f"save the file as UTF-8, or where it holds sequences {ENCODING}"
    )


def read_text(path: PathLike, encoding: str | None = None) -> str:
    """Return the text of a file, which may be gzipped."""
    return decode(read_bytes(path), path, encoding)


def split_lines(text: str) -> list[str]:
    """Split at line ends only, where `str.splitlines` also splits at form feeds and the like."""
    return text.removesuffix("\n").split("\n") if text else []

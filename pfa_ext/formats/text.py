"""From a path to its bytes or its text, within a limit on size."""

from __future__ import annotations

import gzip
import io
import unicodedata
import zlib
from pathlib import Path

from pfa_ext.core.errors import FormatError, LimitError
from pfa_ext.core.files import PathLike

MAX_BYTES = 2**32
"""The largest file."""

MAX_INFLATION = 200
"""How many times its own size a gzip file may unpack to."""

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


def _unpacked(data: bytes, path: PathLike) -> bytes:
    packed, content = io.BytesIO(data), io.BytesIO()
    try:
        with gzip.open(packed) as file:
            while content.write(file.read(_BLOCK)):
                limit = min(MAX_BYTES, max(_ALWAYS_UNPACKED, MAX_INFLATION * packed.tell()))
                if content.tell() > limit:
                    raise LimitError(
                        f"{path} unpacks past the limit of {MAX_INFLATION} times its size or "
                        f"{MAX_BYTES:,} bytes; if you trust it, unpack it first"
                    )
    except (OSError, EOFError, zlib.error) as error:
        raise FormatError(f"{path} is a damaged gzip file ({error}); pack it again") from None
    return content.getvalue()


def decode(data: bytes, source: PathLike) -> str:
    """Return UTF-8 bytes as text, without a byte-order mark and with `\\n` ending each line."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        position = len(data) - len(error.object) + error.start
    else:
        position = data.find(b"\0")
        if position < 0:
            text = text.replace("\n\ufeff", "\n")  # joined files keep each one's mark
            for end in _LINE_ENDS if "\r" in text else ():
                text = text.replace(end, "\n")
            return text
    line = data.count(b"\n", 0, position) + 1
    raise FormatError(
        f"{source}, line {line}: the byte {data[position]:#04x} has no place in UTF-8 text; "
        "save the file as UTF-8"
    )


def read_text(path: PathLike) -> str:
    """Return the text of a UTF-8 file, which may be gzipped."""
    return decode(read_bytes(path), path)


def normalized(text: str) -> str:
    """Spell alike what looks alike: accents composed (NFC), and no-break spaces as spaces."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).replace("\xa0", " ")


def split_lines(text: str) -> list[str]:
    """Split at line ends only, where `str.splitlines` also splits at form feeds and the like."""
    return text.removesuffix("\n").split("\n") if text else []

"""JSON text in and out: strict when read, and one record a line when written."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable
from typing import Any

from pfa_ext.core.errors import FormatError, LimitError
from pfa_ext.formats.native_values import MAX_NESTING

_compact = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def parse_json(text: str, decimal: Callable[[str], Any] = float) -> Any:
    """Parse JSON, refusing a repeated key, which would silently hide the earlier value."""
    try:
        return json.loads(text, object_pairs_hook=_without_repeats, parse_float=decimal)
    except json.JSONDecodeError as error:
        raise FormatError(
            f"line {error.lineno}, column {error.colno}: this is not JSON ({error.msg})"
        ) from None
    except RecursionError:
        raise LimitError(f"the JSON nests deeper than the limit of {MAX_NESTING} levels") from None
    except FormatError:
        raise
    except ValueError:
        raise LimitError("a JSON integer has too many digits; write it as a string") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise FormatError(f"the key {key!r} comes twice in one object; keep one")
    return fields


def render_json(document: dict[str, Any]) -> str:
    """Write a document so that it reads, and diffs, a record at a time."""
    return _laid_out(document, "") + "\n"


def _laid_out(value: Any, indent: str) -> str:
    inner = f"{indent}  "
    if isinstance(value, dict) and value:
        lines = (f"{_compact(key)}: {_laid_out(item, inner)}" for key, item in value.items())
        return f"{{\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], list | dict):
        return f"[\n{inner}" + f",\n{inner}".join(map(_compact, value)) + f"\n{indent}]"
    return _compact(value)

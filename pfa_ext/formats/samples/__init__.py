"""From the user's data to a `Sample`. Every event table, file or frame, goes through `events`."""

from pfa_ext.formats.samples.detect import format_by_name
from pfa_ext.formats.samples.read import read_sample

__all__ = ["format_by_name", "read_sample"]

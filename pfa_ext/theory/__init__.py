"""The formulas of the two papers as plain functions, and `verify`, which checks their claims."""

from pfa_ext.core.bounds import (
    angluin_radius_squared,
    angluin_sample_size,
    dkw_sample_size,
    hoeffding_sample_size,
    l2_sample_size,
)
from pfa_ext.theory.approximation import expected_squared_l2_error
from pfa_ext.theory.claims import Report, Verdict, verify
from pfa_ext.theory.identification import (
    best_identification_probability,
    identification_bound,
    identification_limit,
    two_word_language,
)

__all__ = [
    "Report",
    "Verdict",
    "angluin_radius_squared",
    "angluin_sample_size",
    "best_identification_probability",
    "dkw_sample_size",
    "expected_squared_l2_error",
    "hoeffding_sample_size",
    "identification_bound",
    "identification_limit",
    "l2_sample_size",
    "two_word_language",
    "verify",
]

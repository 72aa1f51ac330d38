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
from pfa_ext.theory.free_energy import (
    bayes_coefficient_bound,
    bayes_free_energy,
    coefficient_using,
    generalization_error,
    learning_coefficient,
    marginal_likelihood,
    parameter_count,
    posterior_divergence,
    prior_threshold,
)
from pfa_ext.theory.identification import (
    best_identification_probability,
    identification_bound,
    identification_limit,
    two_word_language,
)
from pfa_ext.theory.slopes import SlopePoint, Truth, figure_1, figure_1_points, measure_slope

__all__ = [
    "Report",
    "SlopePoint",
    "Truth",
    "Verdict",
    "angluin_radius_squared",
    "angluin_sample_size",
    "bayes_coefficient_bound",
    "bayes_free_energy",
    "best_identification_probability",
    "coefficient_using",
    "dkw_sample_size",
    "expected_squared_l2_error",
    "figure_1",
    "figure_1_points",
    "generalization_error",
    "hoeffding_sample_size",
    "identification_bound",
    "identification_limit",
    "l2_sample_size",
    "learning_coefficient",
    "marginal_likelihood",
    "measure_slope",
    "parameter_count",
    "posterior_divergence",
    "prior_threshold",
    "two_word_language",
    "verify",
]

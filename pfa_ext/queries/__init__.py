"""Learning from queries: the oracles, learners and lower bounds of de la Higuera and Oncina."""

from pfa_ext.queries.adversaries import (
    Adversary,
    BlockAdversary,
    ExtensionAdversary,
    LockAdversary,
    PointMassAdversary,
)
from pfa_ext.queries.black_box import ReductionOracle, learn_dfa, sdfa_from_membership
from pfa_ext.queries.complete_sets import complete_set, completeness_gap, is_complete
from pfa_ext.queries.enumeration import Guess, enumerate_sdfas, learn_by_enumeration
from pfa_ext.queries.families import (
    block_language,
    extension_language,
    identification_rates,
    lock_dfa,
    maximum_likelihood,
    point_mass,
    two_word_family,
)
from pfa_ext.queries.grid import (
    grid_sample_size,
    is_k_sdfa,
    k_sdfas,
    learn_k_sdfa,
    prefixes_from_sampling,
    round_to_grid,
)
from pfa_ext.queries.learner import Round, learn_with_queries
from pfa_ext.queries.ledger import OracleError
from pfa_ext.queries.observation_table import ObservationTable, learn_from_complete_set
from pfa_ext.queries.oracles import (
    AutomatonOracle,
    EquivalenceOracle,
    MembershipOracle,
    Oracle,
    PrefixOracle,
    SamplingOracle,
    Teacher,
)
from pfa_ext.queries.pta import pta_sample_size, return_pta
from pfa_ext.queries.reduction import ReductionCheck, recover_dfa, reduce_dfa, verify_reduction

__all__ = [
    "Adversary",
    "AutomatonOracle",
    "BlockAdversary",
    "EquivalenceOracle",
    "ExtensionAdversary",
    "Guess",
    "LockAdversary",
    "MembershipOracle",
    "ObservationTable",
    "Oracle",
    "OracleError",
    "PointMassAdversary",
    "PrefixOracle",
    "ReductionCheck",
    "ReductionOracle",
    "Round",
    "SamplingOracle",
    "Teacher",
    "block_language",
    "complete_set",
    "completeness_gap",
    "enumerate_sdfas",
    "extension_language",
    "grid_sample_size",
    "identification_rates",
    "is_complete",
    "is_k_sdfa",
    "k_sdfas",
    "learn_by_enumeration",
    "learn_dfa",
    "learn_from_complete_set",
    "learn_k_sdfa",
    "learn_with_queries",
    "lock_dfa",
    "maximum_likelihood",
    "point_mass",
    "prefixes_from_sampling",
    "pta_sample_size",
    "recover_dfa",
    "reduce_dfa",
    "return_pta",
    "round_to_grid",
    "sdfa_from_membership",
    "two_word_family",
    "verify_reduction",
]

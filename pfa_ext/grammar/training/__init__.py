"""Learning grammars by EM and variational Bayes, and choosing their size by the free energy."""

from pfa_ext.grammar.training.fit import GrammarFit
from pfa_ext.grammar.training.learn import learn_grammar
from pfa_ext.grammar.training.selection import Selection, select_grammar

__all__ = ["GrammarFit", "Selection", "learn_grammar", "select_grammar"]

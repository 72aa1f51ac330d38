"""The compiled inside-outside algorithm (Baker 1979; Lari and Young 1990), in float64.

`engine` is the entrance. `shards` deals the words out, `sweep` fills a chart, `dense` and `sparse`
apply the binary rules, and `arithmetic`, `lanes` and `product` give them their vector instructions.
"""

from pfa_ext.grammar.inside_outside.arithmetic import logarithm
from pfa_ext.grammar.inside_outside.engine import InsideOutside

__all__ = ["InsideOutside", "logarithm"]

"""The compiled inside-outside algorithm (Baker 1979; Lari and Young 1990), in float64.

`engine` is the entrance. `shards` deals the words out, `sweep` fills a chart, `dense` and `sparse`
apply the binary rules, and `arithmetic`, `lanes` and `product` give them their vector instructions.

Numba's cache notices a change only in a kernel's own file, not in the files of what it calls:
after editing any of these, delete the `.nbi` and `.nbc` files in this folder's `__pycache__`.
"""

from pfa_ext.grammar.inside_outside.arithmetic import logarithm
from pfa_ext.grammar.inside_outside.engine import InsideOutside

__all__ = ["InsideOutside", "logarithm"]

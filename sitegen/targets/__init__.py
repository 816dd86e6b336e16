"""What can be forecast about a match. Each target has a file, and every stage loops over them.

Settings are checked against the targets, and files are read, before NumPy has loaded. So this
package imports it lazily.
"""

from sitegen.targets.both_score import BOTH_SCORE
from sitegen.targets.exact import EXACT
from sitegen.targets.margin import MARGIN
from sitegen.targets.over import OVER
from sitegen.targets.pick import PICK
from sitegen.targets.target import Target
from sitegen.targets.three_way import THREE_WAY
from sitegen.targets.total import TOTAL
from sitegen.targets.winner import WINNER

# In the order of their columns in the exports.
TARGETS: list[Target] = [PICK, WINNER, MARGIN, THREE_WAY, TOTAL, OVER, BOTH_SCORE, EXACT]

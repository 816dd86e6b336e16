"""Whether bets made money: those that were placed, and those that a model implies on paper.

Reading and matching hand on `Wagers`. `ledger.py` settles them, in units, and the rest of this
package sees only that ledger. Scoring knows nothing of it.
"""

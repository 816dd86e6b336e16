"""Season outlooks: the chance that an entrant wins the title, makes the play-offs, and so on.

A contest is one question in one season of one competition. Match scoring imports none of this.
"""

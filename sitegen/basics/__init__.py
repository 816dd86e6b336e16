"""Small things that every stage uses: names, words, limits, arrays and problems."""

"""Pure functions from the matched data to figures."""

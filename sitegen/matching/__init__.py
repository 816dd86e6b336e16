"""Typed rows to one table of matches, with each prediction joined to its match."""

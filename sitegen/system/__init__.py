"""The machine's files, cores, cache and terminal."""

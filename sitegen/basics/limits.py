"""Input past these limits is refused. Each is far above real use; docs/limits.md lists them."""

FILE_BYTES = 200 * 2**20
UNPACKED_BYTES = 500 * 2**20
ROWS = 1_000_000
COLUMNS = 1_000
CELLS = 30_000_000
MODELS = 200
QUESTIONS = 200
GROUPS = 20
NAME_LENGTH = 200
JSON_DEPTH = 20
TITLE_ROWS = 200
PROSE_BYTES = 5 * 2**20
NUMBER = 1e9

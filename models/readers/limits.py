"""How much a file may ask of us. Each limit is far above real use."""

MEGABYTE = 1_000_000

MAX_ATTACHMENT_BYTES = 100 * MEGABYTE
MAX_UNPACKED_ATTACHMENT_BYTES = 250 * MEGABYTE
MAX_UNPACKED_BYTES = 4_000 * MEGABYTE
MAX_NESTING = 100  # Of JSON arrays and objects.
MAX_RECORD_CHARS = 5_000_000  # One line or JSON value, which has to be held in memory whole.

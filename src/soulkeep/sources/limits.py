"""Limits on input, each well above real use."""

MEGABYTE = 1024 * 1024

UNPACKED_GIGABYTES = 16  # the chat files of one zip, one compressed log, or standard input
UNPACKED_BYTES = UNPACKED_GIGABYTES * 1024 * MEGABYTE
COMPRESSION_RATIO = 500  # for a file that unpacks to more than SMALL_BYTES
SMALL_BYTES = 16 * MEGABYTE
ZIP_MEMBERS = 500_000
ZIP_DEPTH = 3
RECORD_CHARACTERS = 64 * MEGABYTE  # one line, one cell or one JSON record
MESSAGE_CHARACTERS = 1_000_000


def most_unpacked(packed_bytes: int) -> int:
    return max(SMALL_BYTES, packed_bytes * COMPRESSION_RATIO)

"""What the readers refuse to go past. docs/corpora.md states each of these."""

FILE_BYTES = 4 << 30
UNPACKED_BYTES = 4 << 30  # All that is in a folder or an archive together.
PACKING_RATIO = 200  # Real text packs 3 to 40 times.
RATIO_FREE_BYTES = 32 << 20  # Below this unpacked size, any ratio will do.
FILES = 100_000
FOLDER_DEPTH = 32
LINE_CHARACTERS = 8_000_000  # Also a table row and a JSON record.


def size_text(size: float) -> str:
    for unit in ("bytes", "KiB", "MiB"):
        if size < 1024:
            return f"{size:,.0f} {unit}"
        size /= 1024
    return f"{round(size, 1):g} GiB"

"""Makes the sample store of the current format: `python -m tests.bot.store.formats.generate`.

Once a format is released its sample never changes: it is what later migrations are tested on.
"""

import random
import tempfile
from contextlib import closing
from pathlib import Path

from bot.commands.app import App
from bot.store import compaction
from bot.store.database import STORE_NAME
from bot.store.migrate import migrations
from config.settings import Settings
from tests.support import heard
from tests.support.chat import Chat

FOLDER = Path(__file__).parent
KEY = "the key of the sample stores"
WORDS = [
    ["The", "A", "Our", "Every"],
    ["baker", "sailor", "fox", "owl", "ñandú", "miller"],
    ["bakes", "finds", "hides", "paints", "sells"],
    ["warm", "stale", "blue", "tiny"],
    ["bread", "ropes", "pies", "maps", "🍵"],
    ["today.", "again.", "at dawn!", "for us?"],
]


def sentences(seed, count):
    chance = random.Random(seed)
    return [" ".join(map(chance.choice, WORDS)) for _ in range(count)]


def settings_for(folder):
    return Settings(_env_file=None, data_dir=folder, data_key=KEY, learn_from_messages=True, scheduler="")


def fill(chat, scratch):
    """A little of everything that lasts."""
    chat("corpus add", heard.upload(scratch, "lines.csv", "\n".join(["text", *sentences(1, 200)])))
    heard.listen(chat)
    heard.hear(
        chat, *(heard.message(chat, text, 7 + number % 2) for number, text in enumerate(sentences(2, 10)))
    )
    chat.member(7)("privacy imitation on")
    chat.member(8)("privacy erase confirm=on")
    chat("settings prefix ?")
    chat("topics 2")
    chat.but(route="terminal")("train 0.01")
    chat("play battle")
    chat(
        "contest create Bakery", heard.upload(scratch, "contest.csv", "\n".join(["text", *sentences(3, 400)]))
    )
    student = chat.member(9, route="terminal")
    student("contest join 00123456")
    student("submit order=2")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "data"
        with closing(App(settings_for(folder))) as app:
            fill(Chat(app), Path(scratch))
            with app.store.write() as db:
                compaction.request(db)
            assert compaction.compact(app.store)
        sample = FOLDER / f"{migrations()[-1].name}.db"
        sample.write_bytes((folder / STORE_NAME).read_bytes())
    print(f"Wrote {sample.name}: {sample.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()

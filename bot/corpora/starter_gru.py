"""Rebuilds the GRU that comes with the package: `python -m bot.corpora.starter_gru`."""

import math
import sys
from pathlib import Path

import lm
from bot.corpora import library
from lm.gru import model
from lm.gru.report import Check, Status

UNITS = 384
PASSES = 20
THREADS = 2  # Fixed, like the seed, so that one machine always builds the same weights.


def main() -> None:
    speeches = [document.text for document in library.read("shakespeare")]

    shown: set[Check] = set()

    def show(status: Status) -> None:
        if status.check and status.check not in shown:
            shown.add(status.check)
            print(
                f"{status.fraction:.0%}: {status.check.held_out_bits:.3f} bits per character", file=sys.stderr
            )

    gru = lm.GruModel.fit(speeches, math.inf, 0, units=UNITS, passes=PASSES, threads=THREADS, progress=show)
    path = Path(model.__file__).with_name(model.STARTER_FILE)
    path.write_bytes(gru.to_bytes())
    score = gru.evaluate(lm.split(speeches)[1])
    print(f"Wrote {path}: {score.bits_per_character:.3f} bits per character on the held-out speeches.")


if __name__ == "__main__":
    main()

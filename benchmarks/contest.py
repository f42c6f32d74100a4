"""A class submits recipes on PTB in the last minute, and the real process gets a kill -9 halfway:
`python -m benchmarks.contest [minute] [burst]`."""

import asyncio
import sys
import tempfile

from benchmarks.report import heading, read_text, row
from tests.support.rush import rush

STUDENTS = 300
SECONDS = 60
SPREADS = {"minute": 57, "burst": 1}


def main(name: str) -> None:
    heading(f"Contest: {STUDENTS} students submit within {SPREADS[name]} s, with a kill -9 halfway")
    with tempfile.TemporaryDirectory() as folder:
        audit = asyncio.run(
            rush(folder, read_text("ptb.train.txt.gz").encode(), STUDENTS, SECONDS, SPREADS[name])
        )
    for measure, count, target in (
        ("Entries acknowledged", audit.acknowledged, STUDENTS),
        ("Acknowledged entries lost or unscored", audit.lost, 0),
        ("Entries stored or scored twice", audit.repeated, 0),
        ("Entries late", audit.late, 0),
        ("Students on the board", audit.on_board, STUDENTS),
    ):
        row(measure, f"{count}", target=f"{target}", met=count == target)
    row("Entries stored but unscored at the kill", f"{audit.unscored_at_kill}")
    row("Entries sent again for want of an answer", f"{audit.resent}")
    row("Outage, and the extension that it gave", f"{audit.outage:.1f} s, {audit.extension:.1f} s")
    row("Slowest receipt", f"{audit.slowest_receipt:.1f} s")
    row(
        "From the last entry to a settled board",
        f"{audit.settling:.2f} s",
        target="≤ 60 s",
        met=audit.settling <= 60,
    )


if __name__ == "__main__":
    for each in sys.argv[1:] or SPREADS:
        main(each)

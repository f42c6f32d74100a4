"""Kill -9 at random moments under writes: `python -m benchmarks.faults [KILLS]`."""

import asyncio
import sys
import tempfile

from benchmarks.report import heading, row
from tests.support.kills import kill_under_writes


def main(kills: int) -> None:
    heading("Faults: kill -9 of the real process while four channels import files")
    with tempfile.TemporaryDirectory() as folder:
        audit = asyncio.run(kill_under_writes(folder, kills))
    row("Kills", f"{audit.kills:,}")
    row("Imports acknowledged", f"{len(audit.acknowledged):,}")
    row("Imports cut off by a kill", f"{audit.in_flight:,}")
    row("Acknowledged imports lost", f"{len(audit.lost):,}", target="0", met=not audit.lost)
    row("Imports left in a corpus in part", f"{len(audit.partial):,}", target="0", met=not audit.partial)
    row("Kills that left the store damaged", f"{audit.damaged:,}", target="0", met=not audit.damaged)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)

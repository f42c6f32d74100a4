import time
from pathlib import Path

import click

from bot.store import copies
from bot.terminal.operator.common import answer, current_settings, say


@click.command("backup")
@click.argument("target", type=click.Path(path_type=Path), default=".")
def command(target: Path) -> None:
    """Copy the store to the file TARGET, or to a dated file in the folder TARGET.
    The bot may keep running."""
    settings = current_settings()
    if target.is_dir() or not target.suffix:
        target /= time.strftime("chattergram-%Y%m%d-%H%M%S.db")
    copies.back_up(settings.data_dir, settings.store_key, target)
    size = target.stat().st_size
    answer(
        f"Backed up to {target} ({size / 1e6:,.1f} MB).",
        path=target,
        bytes=size,
        encrypted=bool(settings.data_key),
    )
    if settings.data_key:
        say("It opens only with the data key. Keep a copy of the key, apart from the backups.")
    else:
        say("It is not encrypted, because no data key is set.")

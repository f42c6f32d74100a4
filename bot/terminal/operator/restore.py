from pathlib import Path

import click

from bot.instance import Instance
from bot.store import copies
from bot.store.database import STORE_NAME
from bot.terminal.operator.common import answer, current_settings, say
from lm.errors import Refusal


@click.command("restore")
@click.argument("backup", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--yes", is_flag=True, help="Do not ask before replacing the store.")
def command(backup: Path, yes: bool) -> None:
    """Replace the store with BACKUP. Erasures and opt-outs since then still hold.

    A running bot pauses for it, and then connects again.
    """
    settings = current_settings()
    folder, key = settings.data_dir, settings.store_key
    store = folder / STORE_NAME
    if store.exists() and store.samefile(backup):
        raise Refusal("That is the store itself. Give a file made by `chattergram backup`.")
    copies.check(backup, key)
    if store.exists() and not yes:
        click.confirm(
            f"Everything added to {store} since this backup will be lost. Replace it?", abort=True, err=True
        )
    with Instance(folder).restoring():
        copies.sweep(folder)
        reapplied, set_aside = copies.restore(backup, folder, key)
    answer(f"Restored {backup}.", erasures_reapplied=reapplied, set_aside=set_aside)
    if reapplied:
        say("The erasures and opt-outs of the replaced store were applied to it.")
    else:
        cause = (
            "the replaced store could not be read" if set_aside else "there was no store to take them from"
        )
        say(
            f"Erasures and opt-outs made since this backup could NOT be reapplied, because {cause}. "
            "Tell members to repeat them with `/privacy`."
        )
    if set_aside:
        say(
            f"The unreadable store is now in {set_aside}. Erasure does not reach it: "
            f"delete it when you are done."
        )

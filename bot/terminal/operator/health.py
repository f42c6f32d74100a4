import click

from bot.instance import Instance
from bot.terminal.operator.common import answer, current_settings
from lm.errors import Refusal


@click.command("health")
def command() -> None:
    """Exit with 0 if the bot is running and connected, and with 1 if not."""
    folder = current_settings().data_dir
    instance = Instance(folder)
    if not instance.is_running():
        raise Refusal(f"No bot is running on {folder}. Start it with `chattergram run`.")
    if not instance.is_beating():
        raise Refusal("The bot is running, but it is not connected to Discord. See its log.")
    answer("The bot is running and connected.", healthy=True)

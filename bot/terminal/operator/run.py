import click

from bot.terminal.operator.common import current_settings


@click.command("run")
def command() -> None:
    """Connect to Discord, and stay connected until Ctrl+C or SIGTERM."""
    from bot.discord.run import run

    run(current_settings())

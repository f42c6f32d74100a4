"""Each game in simulated Discord, with a restart in mid-round."""

from dataclasses import replace

import pytest

from bot.commands.app import App
from bot.discord.render import Abilities, render
from bot.games import battle
from tests.support.games import loaded_dice  # noqa: F401
from tests.support.simulated import new_client, shown


class Table:
    """Three members at one board."""

    def __init__(self, server, settings):
        self.server, self.settings, self.apps = server, settings, []
        self.players = [
            server.member,
            server.moderator,
            server.guild.add_member(server.env.create_user("cy")),
        ]

    async def start(self, line):
        await self.players[0].send(self.server.channel, line)
        self.id = self.server.channel.last_message.id

    @property
    def board(self):
        return next(message for message in self.server.channel.history() if message.id == self.id)

    @property
    def labels(self):
        return [button.label for row in self.board.components for button in row.children]

    async def restart(self):
        self.apps.append(App(self.settings))
        await self.server.env.restart_bot(new_client(self.apps[-1]))


@pytest.fixture
def table(server, app):
    table = Table(server, app.settings)
    yield table
    for restarted in table.apps:
        restarted.close()


@pytest.mark.parametrize(("kind", "count"), [("real-or-fake", 6), ("beat-the-model", 5)])
async def test_a_quiz(table, kind, count):
    await table.start(f"!play {kind}")
    host, *others = table.players
    for step in range(1, count + 1):
        assert f"{step} of {count}" in shown(table.board)
        label = table.labels[0]
        assert (await host.click(table.board, label=label)).followups[0].ephemeral
        if step == 2:
            await table.restart()
        twice = await host.click(table.board, label=label)
        assert twice.ephemeral and "already" in shown(twice.response)
        for player in others:
            await player.click(table.board, label=label)
        if step == 1:
            await host.click(table.board, label="Reveal")
    assert "results" in shown(table.board) and shown(table.board).count(f"of {count}") >= 3
    assert "cy" in shown((await host.click(table.board, label="Scores")).response)


async def test_keyboard(table):
    await table.start("!play keyboard @everyone *knows* the")
    for turn, player in enumerate(table.players * 2):
        await player.click(table.board, label=table.labels[0])
        if turn == 2:
            await table.restart()
    assert "6 of 80 words" in shown(table.board) and "\\*knows\\*" in shown(table.board)
    await table.players[0].click(table.board, label="The end")
    assert shown(table.board).count("2 words") == 3 and not table.board.mention_everyone


async def test_a_battle(table):
    await table.start("!play battle")
    forms = [await player.click(table.board, label="Enter a prompt") for player in table.players]
    await table.restart()
    for player, form in zip(table.players, forms, strict=True):
        sent = await player.submit_modal(form, {"prompt": f"{player.name}=1 is"})
        assert sent.followups[0].ephemeral and f"{player.name}=1 is" in shown(sent.followups[0])
    assert "3 entries" in shown(table.board) and "=1" not in shown(table.board)
    await table.players[0].click(table.board, label="Start the vote")
    await table.restart()
    cys = shown(table.board).partition(")** cy=1")[0][-1]
    votes = [await player.click(table.board, label=cys) for player in table.players]
    assert votes[2].ephemeral and "yours" in shown(votes[2].response)
    await table.players[0].click(table.board, label="Count the votes")
    assert "**cy** wins" in shown(table.board) and "cy · 2 votes" in shown(table.board)


def test_a_full_battle_fits_on_its_board(chat):

    board = chat(f"play battle {'t' * 150}")
    for number in range(battle.MOST_ENTRIES):
        chat.member(number).press(board, "Enter a prompt", prompt=f"{'word ' * 14}#{number}# the")
    ballot = chat.press(board, "Start the vote")
    for reply in (ballot, chat.press(ballot, "Count the votes")):
        card = str(render(replace(reply, buttons=()), Abilities())["embeds"][0].to_dict())
        assert all(f"#{number}#" in card for number in range(battle.MOST_ENTRIES))

"""History and outages, with the real process: simcord cannot page through history or be away."""

from contextlib import closing

from bot.store import documents, places, sources
from bot.store.database import Store
from tests.support.standin import BotProcess, StandIn
from tests.support.standin.process import DATA_KEY
from tests.support.waiting import eventually

LEARNING = {"CHATTERGRAM_LEARN_FROM_MESSAGES": "1"}


def heard(store, channel):
    with store.read() as db:
        ids = [
            each for source in sources.of_channel(db, channel) for each in documents.heard_ids(db, source.id)
        ]
        return documents.column_at(db, ids, "text", None)


def is_known(store, channel):
    with store.read() as db:
        return places.server_of(db, channel) is not None


async def test_history_resumes_and_an_outage_is_made_good(tmp_path):
    async with StandIn(channels=4, servers=2) as discord:
        channel, left, deleted, _ = discord.channels
        old = [f"old line {number}" for number in range(250)]
        ids = discord.add_history(old)
        with closing(Store(tmp_path / "data", DATA_KEY)) as store:
            async with BotProcess(discord, tmp_path, **LEARNING) as bot:
                await bot.ready()
                await discord.say("!listen history").reply("only while the channel is listening")
                for each in (channel, left, deleted):
                    await discord.say("!listen on", channel=each).reply("Listening is on")
                await discord.slash("listen history", messages=120).reply("goes on further back")
                assert 100 < len(heard(store, channel)) < 120
                await discord.slash("listen history").reply("all of them")
                assert heard(store, channel) == old
                last = discord.chat("heard live")
                await eventually(lambda: "heard live" in heard(store, channel))

            discord.delete(last, ids[-1], ids[0])
            discord.edit(ids[1], "mended")
            discord.chat("missed")
            del discord.servers[discord.server_of.pop(left)]
            discord.servers[discord.server_of.pop(deleted)].remove(deleted)
            async with BotProcess(discord, tmp_path, **LEARNING) as bot:
                await eventually(lambda: heard(store, channel) == ["mended", *old[2:-1], "missed"], 60)
                await eventually(lambda: not is_known(store, left) and not is_known(store, deleted), 60)

            discord.permissions.read_message_history = False
            async with BotProcess(discord, tmp_path, **LEARNING) as bot:
                await bot.logged("could not be checked")
                await discord.slash("listen history").reply("Read Message History")
                assert len(heard(store, channel)) == 249

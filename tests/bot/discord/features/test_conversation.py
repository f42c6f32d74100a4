import random

import pytest

from tests.support.chat import Chat
from tests.support.games import loaded_dice  # noqa: F401
from tests.support.simulated import shown


@pytest.fixture
def settings_overrides():
    return {"learn_from_messages": True}


def remarks(server):
    """What the bot has said outside cards."""
    return [message for message in server.channel.history() if message.author.bot and not message.embeds]


async def answers_to(server, *lines):
    before = len(remarks(server))
    for line in lines:
        await server.member.send(server.channel, line)
    return remarks(server)[before:]


async def test_mentions_and_replies_are_answered_on_their_subject(server):
    (answer,) = await answers_to(server, f"hey <@{server.env.bot.user.id}> what is a metaclass seed=x")
    assert "metaclass" in shown(answer).lower()
    await server.member.send(server.channel, "and a debugger?", reply_to=answer)
    assert "debugger" in shown(server.channel.last_message).lower() and len(remarks(server)) == 2


async def test_a_direct_message_is_answered(server):
    sent = await server.member.send_dm("a metaclass, please")
    answer = server.env.backend.messages[sent.channel.id]
    assert "metaclass" in list(answer.values())[-1].content.lower() and len(answer) == 2


async def test_chiming_in_is_off_by_default_and_has_a_cooldown(server):
    assert not await answers_to(server, "hi", "a metaclass")
    await server.moderator.send(server.channel, "!settings chime 100")
    (remark,) = await answers_to(server, "a metaclass", "a debugger", "hi")
    assert "metaclass" in remark.content.lower() and "starter" not in remark.content


async def test_one_message_gets_one_remark_which_is_neither_learned_nor_answered(server, app):
    Chat(app).but(server_id=server.guild.id, channel_id=server.channel.id)("corpus add python")
    for line in ("!listen on", "!settings chime 100 cooldown=0"):
        await server.moderator.send(server.channel, line)
    assert len(await answers_to(server, "hi")) == 1
    app.close()  # It writes what has been heard.
    with app.store.read() as db:
        assert db.execute("SELECT text FROM documents WHERE message_id").fetchall() == [("hi",)]


async def test_the_chance_may_be_a_fraction_of_a_percent(server, monkeypatch):
    await server.moderator.send(server.channel, "!settings chime 0.5 cooldown=0")
    for roll, count in ((0.0051, 0), (0.0049, 1)):
        monkeypatch.setattr(random, "random", lambda roll=roll: roll)
        assert len(await answers_to(server, "hi")) == count


async def test_it_keeps_quiet_when_muted_or_with_nothing_to_say(server, app):
    await server.moderator.send(server.channel, "!settings chime 100 cooldown=0")
    app.preferences.set(server.guild.id, server.channel.id, muted=True)
    assert not await answers_to(server, "hi", f"<@{server.env.bot.user.id}> hi")
    app.preferences.set(server.guild.id, server.channel.id, muted=False)
    Chat(app).but(server_id=server.guild.id, channel_id=server.channel.id).add(["hi"])
    assert not await answers_to(server, "hi")
    assert "too small" in shown((await answers_to(server, f"<@{server.env.bot.user.id}> hi"))[0])


async def test_blocked_words_are_masked_in_a_remark(server):
    for line in ("!settings chime 100", "!settings block metaclass"):
        await server.moderator.send(server.channel, line)
    (remark,) = await answers_to(server, "a metaclass")
    assert "▇" in remark.content

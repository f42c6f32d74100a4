import discord
import pytest

from tests.support.heard import stored
from tests.support.simulated import shown

HIDDEN = discord.PermissionOverwrite(view_channel=False)
SHOWN = discord.PermissionOverwrite(view_channel=True)


@pytest.fixture
def settings_overrides():
    return {"learn_from_messages": True}


async def answer(server, line, channel=None, member=None):
    channel = channel or server.channel
    await (member or server.moderator).send(channel, line)
    return shown(channel.last_message)


def rows_in_store(app):
    with app.store.read() as db:
        return db.execute("SELECT (SELECT count(*) FROM documents) + (SELECT count(*) FROM channels)").get


async def test_only_what_members_say_after_the_notice_is_learned(app, server):
    channel, member = server.channel, server.member
    earlier = await member.send(channel, "before the notice")
    await answer(server, "!listen on")
    assert "!privacy" in shown(channel.history()[-2])
    await member.edit(earlier, "edited after the notice")
    await member.send(channel, "we bake, write to owl@example.org")
    await member.send(channel, "!corpus")
    assert "1 message stored" in shown(channel.last_message)
    await member.send(channel, "?otherbot play")
    await member.send(channel, f"<@{server.env.bot.user.id}> how are you")
    await member.forward(earlier, channel)
    await server.guild.create_webhook(channel).send("from a webhook")
    await member.send(server.guild.create_text_channel("other"), "elsewhere")
    assert stored(app, channel.id) == ["we bake, write to"]


async def test_edits_and_deletes_are_followed(app, server):
    await answer(server, "!listen on")
    sent = [await server.member.send(server.channel, f"line {number}") for number in range(6)]
    await server.member.edit(sent[0], "mended")
    await server.member.edit(sent[1], "!generate")
    await server.member.delete(sent[2])
    await server.env.bot.get_channel(server.channel.id).delete_messages(sent[3:5])
    await server.env.settle()
    assert app.corpora.of(server.channel.id).texts() == ["mended", "line 5"]


async def test_public_threads_feed_their_parent_until_they_are_deleted(app, server):
    await answer(server, "!listen on")
    parent = server.env.bot.get_channel(server.channel.id)
    public = await parent.create_thread(name="public", type=discord.ChannelType.public_thread)
    private = await parent.create_thread(name="private", type=discord.ChannelType.private_thread)
    await private.add_user(discord.Object(server.member.id))
    for thread in server.channel.threads:
        await server.member.send(thread, f"in {thread.name}")
    assert stored(app, server.channel.id) == ["in public"]
    await public.delete()
    await server.env.settle()
    assert stored(app, server.channel.id) == []


@pytest.mark.parametrize("settings_overrides", [{}])
async def test_by_default_no_message_content_is_stored_anywhere(app, server):
    channel, moderator = server.channel, server.moderator
    assert "/corpus add" in await answer(server, "!listen on")
    assert "/corpus add" in await answer(server, "!listen history")
    await moderator.edit(await moderator.send(channel, "zanzibar one"), "zanzibar two")
    await moderator.send(channel, "!corpus add", attachments=[("notes.txt", b"zanzibar three")])
    assert "/corpus add" in shown(channel.last_message)
    await moderator.send(channel, "!generate zanzibar four")
    await moderator.send(channel, f"<@{server.env.bot.user.id}> zanzibar five")
    assert stored(app, channel.id) == []
    assert "zanzibar" not in app.corpora.of(channel.id).encoded().vocabulary.words
    assert not [file for file in app.settings.data_dir.rglob("*.db*") if b"zanzibar" in file.read_bytes()]


async def test_a_corpus_is_never_shared_with_a_wider_audience(app, server, chat):
    guild = server.guild
    staff, secret = guild.roles["Moderators"], guild.create_role("Secret")
    private = {guild.default_role: HIDDEN, staff: SHOWN}
    lenders = {
        "wider audience": guild.create_text_channel("staff", overwrites=private),
        "that you can see": guild.create_text_channel(
            "x", overwrites={guild.default_role: HIDDEN, secret: SHOWN}
        ),
        "age-restricted": guild.create_text_channel("adults"),
        "of this server": server.env.create_guild().create_text_channel("abroad"),
    }
    await server.env.settle()
    server.env.bot.get_channel(lenders["age-restricted"].id).nsfw = True  # simcord cannot set it.
    for why, lender in lenders.items():
        chat.but(server_id=lender.guild.id, channel_id=lender.id).add(["private words"])
        assert why in await answer(server, f"!corpus use {lender.mention}")
    assert stored(app, server.channel.id) == []


async def test_a_share_ends_when_the_lender_is_made_private(app, server, chat):
    lender = server.guild.create_text_channel("books")
    chat.but(server_id=server.guild.id, channel_id=lender.id).add(["we bake"])
    await answer(server, f"!corpus use {lender.mention}")
    assert stored(app, server.channel.id) == ["we bake"]
    live = server.env.bot.get_channel(lender.id)
    await live.set_permissions(live.guild.default_role, view_channel=False)
    await server.env.settle()
    assert stored(app, server.channel.id) == []
    assert "no longer uses" in shown(server.channel.last_message)


async def test_a_deleted_channel_and_a_left_server_are_purged(app, server, chat):
    other = server.guild.create_text_channel("other")
    for channel in (server.channel, other):
        chat.but(server_id=server.guild.id, channel_id=channel.id).add([f"zanzibar {channel.name}"])
    await server.env.bot.get_channel(other.id).delete()
    await server.env.settle()
    assert rows_in_store(app) == 2
    guild = server.env.bot.get_guild(server.guild.id)
    server.env.bot.dispatch("guild_unavailable", guild)
    await server.env.settle()
    assert rows_in_store(app) == 2
    await guild.leave()
    await server.env.settle()
    assert rows_in_store(app) == 0
    assert not [file for file in app.settings.data_dir.rglob("*.db*") if b"zanzibar" in file.read_bytes()]

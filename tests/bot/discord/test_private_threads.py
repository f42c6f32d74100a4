import discord
import pytest

from tests.support.chat import said
from tests.support.contest import sentences
from tests.support.heard import stored, upload


@pytest.mark.parametrize("line", ["corpus add", "contest create cup"])
async def test_a_file_given_in_a_private_thread_does_not_reach_its_channel(app, server, chat, tmp_path, line):
    parent = server.env.bot.get_channel(server.channel.id)
    public = await parent.create_thread(name="public", type=discord.ChannelType.public_thread)
    private = await parent.create_thread(name="private", type=discord.ChannelType.private_thread)
    await server.env.settle()
    here = chat.but(server_id=server.guild.id, channel_id=parent.id)
    file = upload(tmp_path, "notes.txt", "\n".join(sentences(100)))
    assert "thread is private" in here.but(place_id=private.id).refused(line, file)
    assert stored(app, parent.id) == []
    assert "no contest" in said(here.attempt("contest"))
    here.but(place_id=public.id)(line, file)

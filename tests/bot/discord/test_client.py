import dataclasses
import json
import threading
from pathlib import Path

import discord
import pytest

from bot.commands import catalogue
from bot.commands.reply import Reply
from bot.discord import exchange, slash
from bot.discord.responders import ChannelResponder, InteractionResponder
from tests.support.chat import said
from tests.support.simulated import new_client, shown

SCHEMA = Path(__file__).with_name("slash_schema.json")


@pytest.fixture
def here(chat, server):
    return chat.but(server_id=server.guild.id, channel_id=server.channel.id)


async def test_prefix_mention_and_slash_give_the_same_text(server):
    await server.member.send(server.channel, "!generate seed=4 3 blind mice")
    by_prefix = shown(server.channel.last_message)
    await server.member.send(server.channel, f"{server.env.bot.user.mention} generate 3 blind mice seed=4")
    by_slash = await server.member.slash(server.channel, "generate", prompt="3 blind mice", seed=4)
    assert by_prefix.startswith("**3 blind mice**")
    assert [shown(message) for message in server.channel.history() if message.author.bot] == [by_prefix] * 3
    assert not by_slash.ephemeral


async def test_nobody_is_pinged(server, here):
    here.add([f"wake up @everyone <@&42> {server.moderator.mention}"])
    await server.member.send(server.channel, "!generate copy_guard=off temperature=0 wake")
    assert "@everyone" in shown(server.channel.last_message)
    await server.member.send(server.channel, f"!generate order={server.moderator.mention}")
    sent = [request for request in server.env.http_requests if request.path.endswith("/messages")]
    assert len(sent) == 2
    for message in server.channel.history():
        if message.author.bot:
            assert not server.env.backend.get_message(server.channel.id, message.id).ping_user_ids
            assert not message.mention_everyone


async def test_buttons_on_a_long_prompt_survive_a_restart(server, app):
    prompt = "the *value* of `x_1` is " * 12 + "the"
    await server.member.send(
        server.channel, f"!generate {prompt} order=3 temperature=0.85 top_k=400 top_p=0.95"
    )
    reply = server.channel.last_message
    await server.env.restart_bot(new_client(app))
    for label in ("Again", "Continue"):
        pressed = await server.moderator.click(reply, label=label)
        assert shown(pressed.response)[:300] == shown(reply)[:300] and "top_p=0.95" in shown(pressed.response)
    why = await server.member.click(reply, label="Why?")
    assert why.ephemeral and "Rivals" in shown(why.response)


async def test_the_message_menu_continues_a_message(server):
    message = await server.member.send(server.channel, "a class is")
    result = await server.moderator.context_menu(server.channel, "Continue this", message)
    assert shown(result.response).startswith("**a class is**")


async def test_mistyped_commands_get_a_hint_and_other_bots_commands_get_nothing(server):
    await server.member.send(server.channel, "!genrate")
    assert "`!generate`" in server.channel.last_message.content
    for text in ("!kick someone", "!!!", "! hello"):
        await server.member.send(server.channel, text)
        assert server.channel.last_message.content == text


async def test_prefix_and_muting(server):
    await server.moderator.send(server.channel, "!settings prefix ?")
    await server.member.send(server.channel, "?help")
    assert "`?stats`" in shown(server.channel.last_message)
    await server.moderator.send(server.channel, "?settings mute")
    await server.member.send(server.channel, "?help")
    assert server.channel.last_message.content == "?help"
    assert (await server.member.slash(server.channel, "help")).ephemeral


async def test_rights_hold_for_every_route(server):
    await server.member.send(server.channel, "!settings mute")
    assert "Manage Channels" in server.channel.last_message.content
    assert "Manage Channels" in shown((await server.member.slash(server.channel, "settings mute")).response)


async def test_a_private_reply_to_a_message_goes_to_its_author(server):
    await server.moderator.send(server.channel, "!settings blocked")
    assert "direct messages" in server.channel.last_message.content
    assert "blocks 0 words" in shown(server.moderator.user.dm_channel.last_message)


async def test_a_thread_uses_its_parents_corpus(server, here):
    here.add(["quokka parade today"])
    made = await server.env.bot.get_channel(server.channel.id).create_thread(
        name="side", type=discord.ChannelType.public_thread
    )
    await server.env.settle()
    thread = next(thread for thread in server.channel.threads if thread.id == made.id)
    await server.member.send(thread, "!generate quokka temperature=0 copy_guard=off")
    assert "parade today" in shown(thread.last_message)


async def test_autocomplete(server):
    choices = await server.member.autocomplete(server.channel, "help", "command", "gen")
    assert choices[0]["value"] == "generate"


@pytest.fixture
def slow_help(monkeypatch):
    """Makes `help` answer only once its progress has been shown; `help x` answers in private."""
    progress_shown, seen = threading.Event(), []

    def watch(responder):
        show = responder.show_progress

        async def show_progress(self, reply):
            await show(self, reply)
            seen.append(said(reply))
            progress_shown.set()

        monkeypatch.setattr(responder, "show_progress", show_progress)

    def slow(context, command):
        context.progress("Halfway", 0.5)
        assert progress_shown.wait(20), "The event loop must run while a handler does"
        return Reply("Finished", private=bool(command))

    watch(ChannelResponder)
    watch(InteractionResponder)
    monkeypatch.setattr(exchange, "ACKNOWLEDGE_SECONDS", 0)  # simcord stops timers while a thread works.
    slow_command = dataclasses.replace(catalogue.commands()["help"], handler=slow)
    monkeypatch.setitem(catalogue.commands(), "help", slow_command)
    return seen


async def test_the_reply_replaces_its_progress(server, slow_help):
    await server.member.send(server.channel, "!help")
    assert [shown(message) for message in server.channel.history()] == ["!help", "Finished"]
    assert slow_help == ["▰▰▰▰▰▰▰▰▱▱▱▱▱▱▱▱ 50%\nHalfway"]


async def test_a_slow_slash_command_is_deferred(server, slow_help):
    await server.member.slash(server.channel, "help")
    assert [shown(message) for message in server.channel.history()] == ["Finished"]
    first_response = next(request for request in server.env.http_requests if "callback" in request.path)
    assert first_response.json["type"] == discord.InteractionResponseType.deferred_channel_message.value


async def test_a_private_reply_stays_private_after_a_public_deferral(server, slow_help):
    await server.member.slash(server.channel, "help", command="x")
    assert [shown(message) for message in server.channel.history(viewer=server.member)] == ["Finished"]
    assert not server.channel.history(viewer=server.moderator)


async def test_automod_is_explained(server):
    server.env.inject_error("POST", "/channels/*/messages", status=400, code=200000)
    await server.member.send(server.channel, "!help")
    assert "AutoMod" in server.channel.last_message.content


async def test_joining_posts_one_welcome_whose_buttons_load_a_corpus(server, data_folder):
    server.env.bot.dispatch("guild_join", server.env.bot.get_guild(server.guild.id))
    await server.env.settle()
    (welcome,) = server.channel.history()
    assert (await server.member.click(welcome, label="Add Alice")).ephemeral
    await server.moderator.click(welcome, label="Add Alice")
    await server.member.send(server.channel, "!generate")
    assert "carroll-alice" in shown(server.channel.last_message)


async def test_slash_commands_are_synced_only_when_they_change(server, app):
    await server.env.restart_bot(new_client(app))
    assert sum(request.method == "PUT" for request in server.env.http_requests) == 1


async def test_the_slash_schema_is_as_pinned(server, request):
    def outline(entry, path):
        path = [*path, entry["name"]]
        options = entry.get("options", [])
        if any(option["type"] == 1 for option in options):
            return {name: text for option in options for name, text in outline(option, path).items()}
        shapes = [
            f"{o['name']}:{discord.AppCommandOptionType(o['type']).name}{'!' * o['required']}"
            for o in options
        ]
        return {" ".join(path): " ".join(shapes)}

    entries = slash.schema(server.env.bot)
    now = {name: text for entry in entries for name, text in outline(entry, []).items()}
    if request.config.getoption("--update-snapshots"):
        SCHEMA.write_text(json.dumps(now, indent=1) + "\n")
    assert now == json.loads(SCHEMA.read_text()), "If the change is meant, run pytest --update-snapshots"

    def characters(entry):
        inner = [*entry.get("options", []), *entry.get("choices", [])]
        return sum(len(str(entry.get(key, ""))) for key in ("name", "description", "value")) + sum(
            map(characters, inner)
        )

    assert len(entries) <= 100 and max(map(characters, entries)) <= 8000


@pytest.mark.parametrize(
    ("name", "line", "tokens"),
    [("shot.png", "!perplexity", 2), ("notes.txt", "!perplexity", 3), ("notes.txt", "!perplexity so", 1)],
)
async def test_a_reply_scores_what_was_typed_then_a_file_then_the_message(server, name, line, tokens):
    first = await server.member.send(server.channel, "look here", attachments=[(name, b"we bake bread")])
    await server.member.send(server.channel, line, reply_to=first)
    assert f"Tokens: {tokens} + 1 end" in shown(server.channel.last_message)

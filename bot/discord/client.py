"""The Discord client: routes messages and interactions to commands."""

import asyncio
import logging
import re
from collections.abc import Callable, Coroutine, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import discord
from discord.ext.commands import AutoShardedBot

from bot.commands import catalogue
from bot.commands.app import App
from bot.commands.context import Context
from bot.commands.dispatcher import is_silenced
from bot.commands.options import String
from bot.commands.parser import Request, UnknownCommand, find, parse
from bot.commands.preferences import Preferences
from bot.commands.spec import CHORES, Chore, Command
from bot.commands.text import shortened
from bot.discord import button_ids, callers, features, slash
from bot.discord.exchange import Exchange
from bot.discord.gate import Gate
from bot.discord.outbox import ChannelOutbox
from bot.discord.painter import Painter
from bot.discord.render import shown_text
from bot.discord.responders import ChannelResponder, InteractionResponder
from lm.errors import Refusal

MEDIA = ("image/", "audio/", "video/")

Result = TypeVar("Result")

log = logging.getLogger(__name__)


class Chattergram(AutoShardedBot):
    """Besides discord.py's events, modules in `features` can listen for two about other messages:
    `on_addressed(message, text)` if one mentions or replies to the bot, else `on_chat(message)`."""

    def __init__(
        self, app: App, *, drawing: Executor | None = None, chores: Sequence[Chore] = CHORES, **options: Any
    ) -> None:
        intents = discord.Intents(guilds=True, messages=True, message_content=not app.settings.slash_only)
        super().__init__(
            (),
            help_command=None,
            intents=intents,
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            **options,
        )
        self.app = app
        self.gate = Gate()
        self.painter = Painter(drawing)
        self._chores = chores
        self._repeating: list[asyncio.Task[None]] = []
        self._button_turns: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        app.corpora.is_idle = self.gate.is_idle
        slash.fill_tree(self)
        for feature in catalogue.modules_of(features):
            feature.attach(self)

    async def setup_hook(self) -> None:
        self.app.outbox = ChannelOutbox(self)
        await slash.sync(self)

    async def on_ready(self) -> None:
        if not self._repeating:
            self._repeating = [asyncio.create_task(self._repeat(chore)) for chore in self._chores]

    async def close(self) -> None:
        await self.gate.close()
        self.app.outbox = None
        for task in self._repeating:
            task.cancel()
        await super().close()

    def is_connected(self) -> bool:
        return self.is_ready() and not any(shard.is_closed() for shard in self.shards.values())

    def result_of(self, request: Coroutine[Any, Any, Result], seconds: float) -> Result:
        """From another thread. A request that takes longer is cancelled, and raises TimeoutError."""
        return asyncio.run_coroutine_threadsafe(asyncio.wait_for(request, seconds), self.loop).result(
            seconds + 5
        )

    def preferences_in(self, place: Any) -> Preferences:
        guild = getattr(place, "guild", None)
        return self.app.preferences.of(guild.id if guild else place.id, callers.corpus_channel_id(place))

    def prefix_in(self, place: Any) -> str:
        """How the bot writes commands in its replies."""
        return "/" if self.app.settings.slash_only else self.preferences_in(place).prefix

    async def on_message(self, message: discord.Message) -> None:
        if message.author.bot or message.webhook_id or message.is_system() or self.user is None:
            return
        prefix, content = self.preferences_in(message.channel).prefix, message.content
        mention = f"<@!?{self.user.id}>"
        if content.startswith(prefix) and content[len(prefix) :][:1].isalpha():
            await self._answer_line(message, content[len(prefix) :])
        elif (
            re.search(mention, content)
            or getattr(callers.replied_message(message), "author", None) == self.user
        ):
            text = re.sub(rf"{mention}[,:]?", "", content).strip()
            named = (
                re.match(mention, content)
                and (text or "help").split()[0].casefold() in catalogue.first_words()
            )
            if named:
                await self._answer_line(message, text or "help")
            else:
                self.dispatch("addressed", message, text)
        else:
            self.dispatch("chat", message)

    async def answer_message(self, message: discord.Message, request: Request) -> None:
        """Run a command on behalf of a message's author, and reply to that message."""
        await self._answer(message, request.command, lambda: request)

    async def _answer_line(self, message: discord.Message, line: str) -> None:
        try:
            command: Command | None = find(line)[0]
        except Refusal as refusal:
            if isinstance(refusal, UnknownCommand) and not refusal.suggestion and message.guild:
                return  # Probably meant for another bot.
            command = None
        await self._answer(message, command, partial(parse, line))

    async def _answer(
        self, message: discord.Message, command: Command | None, read: Callable[[], Request]
    ) -> None:
        caller = callers.of_message(message)
        if is_silenced(Context(self.app, caller), command):
            return
        responder = ChannelResponder(message.channel, message, self.prefix_in(message.channel))
        exchange = Exchange(self, caller, responder)
        replied = callers.replied_message(message)
        inherited = [
            each
            for each in (replied.attachments if replied and not replied.author.bot else [])
            if not (each.content_type or "").startswith(MEDIA)
        ]

        def read_request() -> Request:
            request = read()
            has_text = "text" in request.typed  # What was typed comes before a replied-to file.
            attachments = message.attachments or ([] if has_text else inherited)
            with_file = request.with_upload(exchange.upload(attachments[0], True)) if attachments else request
            if len(attachments) > 1 and with_file is not request:
                raise Refusal(
                    f"`!{request.command.name}` takes one file. Send them one at a time, or as a zip."
                )
            return with_file

        await exchange.run(read_request)

    async def answer_slash(
        self, interaction: discord.Interaction, command: Command, values: Mapping[str, Any]
    ) -> None:
        exchange = self._exchange(interaction, command.private)
        typed = {
            name: exchange.upload(value)
            if isinstance(value, discord.Attachment)
            else getattr(value, "id", value)
            for name, value in values.items()
        }
        await exchange.run(partial(Request.of, command.name, typed))

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        """Buttons and forms, whose ids are command lines."""
        message, data = interaction.message, dict(interaction.data or {})
        if message is None or "custom_id" not in data:
            return

        def read_request() -> Request:
            request = parse(
                button_ids.unpack(str(data["custom_id"]), shown_text(message.content, message.embeds))
            )
            return Request(request.command, {**request.typed, **_form_answers(data)})

        try:
            request = read_request()
        except Refusal:
            request = None
        if request and request.unanswered and interaction.type is discord.InteractionType.component:
            await interaction.response.send_modal(_form(request, str(data["custom_id"])))
        else:
            turn = self._button_turns.setdefault(message.id, asyncio.Lock())
            await self._exchange(interaction, bool(request and request.command.private)).run(
                read_request, turn
            )

    def _exchange(self, interaction: discord.Interaction, private: bool) -> Exchange:
        responder = InteractionResponder(interaction, private, self.prefix_in(interaction.channel))
        return Exchange(self, callers.of_interaction(interaction), responder)

    async def _repeat(self, chore: Chore) -> None:
        while True:
            try:
                await asyncio.to_thread(chore.run, self.app)
            except Refusal as refusal:
                log.warning("%s: %s", chore.run.__name__, refusal)
            except Exception:
                log.exception("%s failed", chore.run.__name__)
            await asyncio.sleep(chore.seconds)


def _form(request: Request, custom_id: str) -> discord.ui.Modal:
    form = discord.ui.Modal(title=shortened(request.command.summary, 45), custom_id=custom_id, timeout=None)
    for option in request.unanswered:
        longest = min(option.longest, 4000) if isinstance(option, String) else 100
        box: Any = discord.ui.TextInput(custom_id=option.name, max_length=longest, placeholder=option.help)
        form.add_item(discord.ui.Label(text=option.name.replace("_", " ").capitalize(), component=box))
    form.stop()  # Answers arrive as raw interactions.
    return form


def _form_answers(data: Mapping[str, Any]) -> dict[str, str]:
    boxes = [label["component"] for label in data.get("components", [])]
    return {box["custom_id"]: box["value"] for box in boxes}

"""The stand-in's servers and channels, and what members do in them."""

import time
from collections import defaultdict

from aiohttp import web
from discord import Permissions
from sortedcontainers import SortedDict

from tests.support.standin import payloads
from tests.support.standin.exchange import Exchange
from tests.support.standin.gateway import Gateway
from tests.support.standin.payloads import MEMBER, MODERATOR
from tests.support.standin.rest import Rest

COMMAND, CLICK = 2, 3
SUBCOMMAND, ATTACHMENT = 1, 11
OPTION_TYPES = {str: 3, int: 4, bool: 5, float: 10, tuple: ATTACHMENT}
FIRST_SERVER, FIRST_CHANNEL = 800_000_000_000_000_000, 810_000_000_000_000_000


class StandIn:
    """Channels are dealt out among the servers. Actions use the first channel unless told otherwise.

    `gateway` and `rest` keep what the bot did and make things fail. `permissions` are everybody's,
    the bot's too, and are announced when it connects.
    """

    def __init__(self, channels=1, servers=1, shards=1, content_intent=True, interaction_seconds=3):
        self.shards = shards
        self.content_intent = content_intent
        self.interaction_seconds = interaction_seconds
        self.identifies_left = 1000
        self.permissions = Permissions(payloads.EVERYONE.value)
        self.channels = [FIRST_CHANNEL + number for number in range(channels)]
        self.servers = {
            FIRST_SERVER + (number << 22): self.channels[number::servers] for number in range(servers)
        }
        self.server_of = {channel: server for server, own in self.servers.items() for channel in own}
        self.messages = defaultdict(SortedDict)  # By channel, then id.
        self.exchanges = {}
        self.latest_exchange = {}  # By channel. It gets the posts that do not say what they answer.
        self.gateway = Gateway(self)
        self.rest = Rest(self)
        self._uploads = {}

    async def __aenter__(self):
        application = web.Application(client_max_size=100 << 20)
        application.add_routes(
            [web.get("/gateway", self.gateway.serve), web.get("/files/{id}/{name}", self._file)]
        )
        application.add_subapp("/api", self.rest.application())
        self._runner = web.AppRunner(application, access_log=None, shutdown_timeout=1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.gateway_url = self.url.replace("http", "ws") + "/gateway"
        return self

    async def __aexit__(self, *error):
        await self.gateway.drop()
        await self._runner.cleanup()

    def say(self, text, /, *, channel=None, author=MODERATOR, files=None):
        """A message that expects an answer. `files` maps names to bytes."""
        channel = channel or self.channels[0]
        attachments = [self.attachment(name, content) for name, content in (files or {}).items()]
        identifier = self.chat(text, channel=channel, author=author, attachments=attachments)
        self.latest_exchange[channel] = self.exchanges[identifier] = Exchange(identifier, channel)
        return self.exchanges[identifier]

    def chat(self, text, /, *, channel=None, author=MEMBER, **fields):
        """A message that expects none. Gives its id."""
        message = self._keep(payloads.snowflake(), text, channel, author, **fields)
        self._send(channel, "MESSAGE_CREATE", message)
        return int(message["id"])

    def add_history(self, texts, /, *, channel=None, author=MEMBER):
        """Messages from before the bot came, a second apart and oldest first. Gives their ids."""
        start = time.time() - len(texts) - 60
        ids = [payloads.snowflake(start + number) for number in range(len(texts))]
        for identifier, text in zip(ids, texts, strict=True):
            self._keep(identifier, text, channel, author)
        return ids

    def edit(self, identifier, text, /, *, channel=None):
        message = self.messages[channel or self.channels[0]][identifier]
        message.update(content=text, edited_timestamp=payloads.timestamp(payloads.snowflake()))
        self._send(channel, "MESSAGE_UPDATE", message)

    def delete(self, *identifiers, channel=None):
        """Delete one message, or several in bulk."""
        channel = channel or self.channels[0]
        ids = [self.messages[channel].pop(identifier)["id"] for identifier in identifiers]
        place = {"channel_id": str(channel), "guild_id": str(self.server_of[channel])}
        if len(ids) == 1:
            self._send(channel, "MESSAGE_DELETE", place | {"id": ids[0]})
        else:
            self._send(channel, "MESSAGE_DELETE_BULK", place | {"ids": ids})

    def slash(self, command, /, *, channel=None, author=MODERATOR, **values):
        """A slash command, such as "corpus add". A file is given as (name, bytes)."""
        options, attachments = [], {}
        for name, value in values.items():
            if (kind := OPTION_TYPES[type(value)]) == ATTACHMENT:
                attachment = self.attachment(*value)
                attachments[value := attachment["id"]] = attachment
            options.append({"name": name, "type": kind, "value": value})
        name, *subcommands = command.split()
        for subcommand in subcommands:
            options = [{"name": subcommand, "type": SUBCOMMAND, "options": options}]
        data = {
            "id": "1",
            "type": 1,
            "name": name,
            "options": options,
            "resolved": {"attachments": attachments},
        }
        return self._interact(COMMAND, data, channel or self.channels[0], author)

    def click(self, post, label, /, *, author=MODERATOR):
        """Press a button of one of the bot's posts."""
        data = {"component_type": 2, "custom_id": post.buttons[label]}
        exchange = self._interact(CLICK, data, int(post.message["channel_id"]), author, message=post.message)
        exchange.original = int(post.message["id"])
        return exchange

    def attachment(self, name, content):
        identifier = str(payloads.snowflake())
        self._uploads[identifier] = content
        url = f"{self.url}/files/{identifier}/{name}"
        return {"id": identifier, "filename": name, "size": len(content), "url": url, "proxy_url": url}

    def _interact(self, kind, data, channel, author, **fields):
        identifier, server = payloads.snowflake(), self.server_of[channel]
        interaction = payloads.interaction(identifier, kind, data, channel, server, author, self.permissions)
        self._send(channel, "INTERACTION_CREATE", interaction | fields)
        self.exchanges[identifier] = Exchange(identifier, channel)
        return self.exchanges[identifier]

    def _keep(self, identifier, text, channel, author, **fields):
        channel = channel or self.channels[0]
        message = payloads.message(identifier, channel, self.server_of[channel], author, text, **fields)
        self.messages[channel][identifier] = message
        return message

    def _send(self, channel, name, data):
        self.gateway.send(self.server_of[channel or self.channels[0]], name, data)

    async def _file(self, request):
        return web.Response(body=self._uploads[request.match_info["id"]])

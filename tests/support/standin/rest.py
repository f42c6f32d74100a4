"""The stand-in's REST API: messages, interactions, history, and failures on request."""

import json
import re
import time
from collections import defaultdict

from aiohttp import web

from tests.support.standin import payloads
from tests.support.standin.exchange import Post

REPLY, DEFERRED_REPLY, DEFERRED_UPDATE, UPDATE = 4, 5, 6, 7


def answer(data, status=200, **headers):
    # discord.py wants this content type exactly, with no charset.
    return web.Response(
        body=json.dumps(data).encode(), status=status, content_type="application/json", headers=headers
    )


class Rejection(Exception):
    def __init__(self, status, code, message):
        self.response = answer({"code": code, "message": message}, status)


class Rest:
    def __init__(self, discord):
        self._discord = discord
        self._failures = []
        self._exchange_of = {}  # By the id of the bot's message.
        self.requests = []  # (method, path, status)
        self.commands = []  # The slash commands as last synced.
        self.posts = defaultdict(list)  # Everything that the bot said, by channel.

    def fail(self, status, path="/messages", times=1, code=0):
        """Answer the next requests whose "METHOD /path" has this regular expression with an error."""
        self._failures += [(path, status, code)] * times

    def application(self):
        application = web.Application(middlewares=[self._guard], client_max_size=100 << 20)
        message, webhook = "/channels/{channel}/messages/{message}", "/webhooks/{application}/{token}"
        application.add_routes(
            [
                web.get("/users/@me", self._me),
                web.get("/oauth2/applications/@me", self._application),
                web.get("/gateway/bot", self._gateway),
                web.put("/applications/{application}/commands", self._sync),
                web.get("/applications/{application}/commands", self._commands),
                web.get("/channels/{channel}", self._channel),
                web.get("/guilds/{server}", self._server),
                web.get("/guilds/{server}/members/{member}", self._member),
                web.post("/channels/{channel}/typing", self._nothing),
                web.get("/channels/{channel}/messages", self._history),
                web.post("/channels/{channel}/messages", self._send),
                web.route("*", message, self._message),
                web.post("/interactions/{interaction}/{token}/callback", self._respond),
                web.post(webhook, self._follow_up),
                web.route("*", webhook + "/messages/{message}", self._message),
            ]
        )
        return application

    @web.middleware
    async def _guard(self, request, handler):
        authorised = (
            "token" in request.match_info or request.headers.get("Authorization") == f"Bot {payloads.TOKEN}"
        )
        try:
            response = await self._planned_failure(request)
            if response is None and not authorised:
                raise Rejection(401, 0, "401: Unauthorized")
            if response is None:
                response = await handler(request)
        except Rejection as rejection:
            response = rejection.response
        except web.HTTPNotFound:
            response = answer({"code": 0, "message": "The stand-in has no such route"}, 404)
        self.requests.append((request.method, request.path, response.status))
        return response

    async def _planned_failure(self, request):
        for failure in self._failures:
            path, status, code = failure
            if re.search(path, f"{request.method} {request.path}"):
                self._failures.remove(failure)
                await request.read()
                # Without Via, discord.py takes a 429 for a ban by Cloudflare.
                return answer(
                    {"code": code, "message": "Planned", "retry_after": 0.2}, status, Via="stand-in"
                )
        return None

    async def _me(self, request):
        return answer(payloads.user(payloads.BOT))

    async def _application(self, request):
        return answer(payloads.application(self._discord.content_intent))

    async def _gateway(self, request):
        discord = self._discord
        limit = {
            "total": 1000,
            "remaining": discord.identifies_left,
            "reset_after": 3_600_000,
            "max_concurrency": 1,
        }
        return answer({"url": discord.gateway_url, "shards": discord.shards, "session_start_limit": limit})

    async def _sync(self, request):
        ids = {"application_id": str(payloads.BOT), "version": "1", "description": ""}
        self.commands = [
            ids | command | {"id": str(payloads.snowflake())} for command in await request.json()
        ]
        return answer(self.commands)

    async def _commands(self, request):
        return answer(self.commands)

    async def _channel(self, request):
        channel = self._channel_of(request)
        return answer(payloads.channel(channel, self._discord.server_of[channel]))

    async def _server(self, request):
        if (server := int(request.match_info["server"])) not in self._discord.servers:
            raise Rejection(404, 10004, "Unknown Guild")
        return answer(payloads.guild(server, [], self._discord.permissions))

    async def _member(self, request):
        return answer(payloads.member(int(request.match_info["member"])))

    async def _nothing(self, request):
        return web.Response(status=204)

    async def _history(self, request):
        """A page, newest first. `after` gives the oldest messages after that id, as Discord does."""
        messages = self._discord.messages[self._channel_of(request)]
        if not self._discord.permissions.read_message_history:
            return answer([])
        query, limit = request.query, min(int(request.query.get("limit", 50)), 100)
        if "after" in query:
            page = messages.irange(minimum=int(query["after"]) + 1)
        else:
            page = messages.irange(maximum=int(query.get("before", 1 << 63)) - 1, reverse=True)
        newest_first = sorted((each for each, _ in zip(page, range(limit), strict=False)), reverse=True)
        return answer([messages[each] for each in newest_first])

    async def _send(self, request):
        discord, channel = self._discord, self._channel_of(request)
        body, files = await _read(request)
        rights = discord.permissions
        needs = [
            (True, rights.send_messages),
            (files, rights.attach_files),
            (body.get("embeds"), rights.embed_links),
        ]
        if any(wanted and not allowed for wanted, allowed in needs):
            raise Rejection(403, 50013, "Missing Permissions")
        if reference := body.get("message_reference"):
            if not rights.read_message_history:
                raise Rejection(400, 160002, "Cannot reply without permission to read message history")
            answered = int(reference["message_id"])
            exchange = discord.exchanges.get(answered) or self._exchange_of.get(answered)
        else:
            exchange = discord.latest_exchange.get(channel)
        return answer(self._post(self._blank(channel, exchange), body, files))

    async def _message(self, request):
        if "token" in request.match_info:
            exchange = self._interaction_of(request)
            channel, name = exchange.channel, request.match_info["message"]
            identifier = exchange.original if name == "@original" else int(name)
        else:
            channel, identifier = self._channel_of(request), int(request.match_info["message"])
        if not (message := self._discord.messages[channel].get(identifier)):
            raise Rejection(404, 10008, "Unknown Message")
        if request.method == "DELETE":
            self._discord.delete(identifier, channel=channel)
            return web.Response(status=204)
        return answer(
            self._post(message, *await _read(request), edit=True) if request.method == "PATCH" else message
        )

    async def _respond(self, request):
        exchange = self._interaction_of(request)
        if exchange.acknowledged:
            raise Rejection(400, 40060, "Interaction has already been acknowledged")
        if time.perf_counter() - exchange.sent > self._discord.interaction_seconds:
            raise Rejection(404, 10062, "Unknown interaction")
        body, files = await _read(request)
        exchange.acknowledged = time.perf_counter()
        kind, data, message = body["type"], body.get("data") or {}, None
        if kind in (REPLY, DEFERRED_REPLY):
            message = self._blank(exchange.channel, exchange) | {"flags": data.get("flags", 0)}
            exchange.original = int(message["id"])
            self._discord.messages[exchange.channel][exchange.original] = message
        elif kind in (UPDATE, DEFERRED_UPDATE):
            message = self._discord.messages[exchange.channel][exchange.original]
            self._exchange_of[exchange.original] = exchange
        if kind in (REPLY, UPDATE):
            message = self._post(message, data, files, edit=kind == UPDATE)
        interaction = {"id": str(exchange.id), "type": 2, "response_message_id": exchange.original}
        return answer({"interaction": interaction, "resource": {"type": kind, "message": message}})

    async def _follow_up(self, request):
        exchange = self._interaction_of(request)
        if not exchange.acknowledged:
            raise Rejection(404, 10015, "Unknown Webhook")
        return answer(self._post(self._blank(exchange.channel, exchange), *await _read(request)))

    def _blank(self, channel, exchange):
        identifier = payloads.snowflake()
        self._exchange_of[identifier] = exchange
        return payloads.message(identifier, channel, self._discord.server_of[channel], payloads.BOT)

    def _post(self, message, body, files, edit=False):
        discord, identifier, channel = self._discord, int(message["id"]), int(message["channel_id"])
        message = message | {key: body[key] or [] for key in ("embeds", "components") if key in body}
        message["content"] = body.get("content", message["content"]) or ""
        message["flags"] = message.get("flags", 0) | (body.get("flags") or 0)
        if files:
            message["attachments"] = [discord.attachment(name, content) for name, content in files.items()]
        if len(message["content"]) > 2000 or any(len(content) > 10 << 20 for content in files.values()):
            raise Rejection(400, 50035, "Invalid Form Body")
        if not (
            message["content"] or message["embeds"] or message["attachments"] or message.get("components")
        ):
            raise Rejection(400, 50006, "Cannot send an empty message")
        discord.messages[channel][identifier] = message
        discord.gateway.send(
            discord.server_of[channel], "MESSAGE_UPDATE" if edit else "MESSAGE_CREATE", message
        )
        self.posts[channel].append(post := Post(message, body, files, edit))
        if exchange := self._exchange_of.get(identifier):
            exchange.add(post)
        return message

    def _channel_of(self, request):
        if (channel := int(request.match_info["channel"])) not in self._discord.server_of:
            raise Rejection(404, 10003, "Unknown Channel")
        return channel

    def _interaction_of(self, request):
        return self._discord.exchanges[int(request.match_info["token"].removeprefix("interaction-"))]


async def _read(request):
    """A request's JSON and its files by name."""
    if request.content_type == "application/json":
        return await request.json(), {}
    body, files = {}, {}
    async for part in await request.multipart():
        if part.name == "payload_json":
            body = json.loads(await part.read())
        else:
            files[part.filename] = bytes(await part.read())
    return body, files

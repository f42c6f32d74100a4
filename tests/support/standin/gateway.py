"""The stand-in's gateway: sessions, shards, resuming and closing."""

import asyncio
import contextlib
import json
import time
from dataclasses import dataclass, field

from aiohttp import web

from tests.support.standin import payloads

DISPATCH, HEARTBEAT, IDENTIFY, RESUME, INVALID_SESSION, HELLO, HEARTBEAT_ACK = 0, 1, 2, 6, 9, 10, 11
CONTENT_INTENT = 1 << 15


@dataclass
class Session:
    """One shard's events. Those that it missed are sent when it resumes."""

    id: str
    intents: int
    events: list[str] = field(default_factory=list)
    grown: asyncio.Event = field(default_factory=asyncio.Event)

    def send(self, name, data):
        self.events.append(json.dumps({"op": DISPATCH, "t": name, "s": len(self.events) + 1, "d": data}))
        self.grown.set()

    async def deliver(self, socket, position):
        with contextlib.suppress(ConnectionError):
            while True:
                self.grown.clear()
                while position < len(self.events):
                    await socket.send_str(self.events[position])
                    position += 1
                await self.grown.wait()


class Gateway:
    def __init__(self, discord):
        self._discord = discord
        self._sockets = set()
        self.sessions = {}  # By shard.
        self.connections = []  # When each was opened.
        self.identifies = []
        self.resumes = 0
        self.close_codes = []  # As the bot closed its connections.
        self.hang_ups = 0  # So many of the next connections are closed before HELLO.
        self.identify_close_code = None  # If set, the answer to every IDENTIFY.

    def send(self, server, name, data):
        """Dispatch an event to the server's shard. With no session it is lost, as on Discord."""
        if session := self.sessions.get(self._shard_of(server)):
            if "content" in data and not session.intents & CONTENT_INTENT and not data["mentions"]:
                data = data | {"content": "", "attachments": []}
            session.send(name, data)

    async def drop(self, code=4000, resumable=True):
        """Close every connection."""
        if not resumable:
            self.sessions.clear()
        await asyncio.gather(*(socket.close(code=code) for socket in self._sockets))

    async def serve(self, request):
        socket = web.WebSocketResponse(compress=False)
        await socket.prepare(request)
        self.connections.append(time.perf_counter())
        if self.hang_ups:
            self.hang_ups -= 1
            await socket.close(code=1011)
            return socket
        self._sockets.add(socket)
        deliveries = []
        try:
            await socket.send_json({"op": HELLO, "d": {"heartbeat_interval": 41_250}})
            async for frame in socket:
                if started := await self._answer(socket, **frame.json()):
                    session, position = started
                    deliveries.append(asyncio.create_task(session.deliver(socket, position)))
        except ConnectionError:
            pass
        finally:
            self._sockets.discard(socket)
            self.close_codes.append(socket.close_code)
            for delivery in deliveries:
                delivery.cancel()
        return socket

    async def _answer(self, socket, op, d):
        """The session to deliver from here on and the position in it, if the frame starts one."""
        if op == HEARTBEAT:
            await asyncio.sleep(0.1)  # discord.py takes an answer that comes at once for a very late one.
            await socket.send_json({"op": HEARTBEAT_ACK})
        elif op == IDENTIFY:
            self.identifies.append(d)
            if code := self._objection(d):
                await socket.close(code=code)
            else:
                return self._identify(d), 0
        elif op == RESUME:
            for session in self.sessions.values():
                if session.id == d["session_id"]:
                    self.resumes += 1
                    session.send("RESUMED", {})
                    return session, d["seq"]
            await socket.send_json({"op": INVALID_SESSION, "d": False})
        return None

    def _objection(self, identify):
        if identify["token"] != payloads.TOKEN:
            return 4004
        if identify["intents"] & CONTENT_INTENT and not self._discord.content_intent:
            return 4014
        return self.identify_close_code

    def _identify(self, identify):
        discord, shard = self._discord, identify["shard"][0]
        session = self.sessions[shard] = Session(str(payloads.snowflake()), identify["intents"])
        servers = [server for server in discord.servers if self._shard_of(server) == shard]
        ready = {
            "v": 10,
            "user": payloads.user(payloads.BOT),
            "guilds": [{"id": str(server), "unavailable": True} for server in servers],
            "session_id": session.id,
            "resume_gateway_url": discord.gateway_url,
            "shard": identify["shard"],
            "application": payloads.application(discord.content_intent),
        }
        session.send("READY", ready)
        for server in servers:
            session.send("GUILD_CREATE", payloads.guild(server, discord.servers[server], discord.permissions))
        return session

    def _shard_of(self, server):
        return (server >> 22) % self._discord.shards

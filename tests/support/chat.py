"""Runs commands through the dispatcher, with no front end."""

from dataclasses import replace

from bot.commands.caller import Caller
from bot.commands.context import Context
from bot.commands.dispatcher import dispatch, failure
from bot.commands.parser import Request, parse
from bot.commands.reply import Status
from bot.commands.tables import table_lines
from bot.commands.text import plain
from bot.corpora import importing
from bot.store.document import Document
from lm.errors import Refusal

MODERATOR = Caller(1, 10, 10, 100, "mod", "slash", manages_channel=True, manages_server=True)


class Chat:
    def __init__(self, app, caller=MODERATOR):
        self.app = app
        self.caller = caller

    def member(self, user_id, **changes):
        """Someone without rights, in the same channel."""
        plain_member = {"user_name": f"member{user_id}", "manages_channel": False, "manages_server": False}
        return self.but(user_id=user_id, **{**plain_member, **changes})

    def but(self, **changes):
        if "channel_id" in changes:
            changes.setdefault("place_id", changes["channel_id"])
        return Chat(self.app, replace(self.caller, **changes))

    def context(self, **changes):
        fields = {name: value for name, value in vars(self.caller).items() if name != "sent_at"}
        if self.caller.sent_at != MODERATOR.sent_at:
            fields["sent_at"] = self.caller.sent_at
        return Context(self.app, Caller(**{**fields, **changes}))

    def attempt(self, line, upload=None):
        """The reply to a line, whatever its status."""
        try:
            request = parse(line)
        except Refusal as refusal:
            return failure(refusal)
        return dispatch(self.context(), request.with_upload(upload) if upload else request)

    def __call__(self, line, upload=None):
        reply = self.attempt(line, upload)
        assert reply.status is Status.DONE, said(reply)
        return reply

    def refused(self, line, upload=None):
        """The message with which a line is refused."""
        reply = self.attempt(line, upload)
        assert reply.status is not Status.DONE, said(reply)
        assert "Something went wrong" not in said(reply)
        return said(reply)

    def press(self, reply, label, **answers):
        button = next(button for button in reply.buttons if button.label == label)
        return dispatch(
            self.context(route="button"), Request.of(button.command, {**button.options, **answers})
        )

    def add(self, documents, name="notes.txt", kind="file"):
        """Give the channel a source made of these strings or Documents."""
        self.app.register(self.caller.server_id, self.caller.channel_id)
        stream = [Document(item) if isinstance(item, str) else item for item in documents]
        source = importing.store_source(self.app.store, self.caller.channel_id, kind, name, stream)
        importing.attach(self.app.store, self.caller.channel_id, source)
        return source


def said(reply):
    """All the text of a reply."""
    parts = [reply.title, plain(reply.text), *(line for table in reply.tables for line in table_lines(table))]
    parts += [f"{field.name}: {plain(field.value)}" for field in reply.fields]
    parts += [*map(plain, reply.notes), reply.footer, said(reply.follow_up) if reply.follow_up else ""]
    return "\n".join(filter(None, parts))

"""Turns a reply into a Discord message, within Discord's limits and the bot's permissions."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import discord

from bot.commands.parser import Request
from bot.commands.reply import Button, File, Reply, Status
from bot.commands.text import Text, bold, joined, literal, shortened
from bot.discord import button_ids, markdown

COLOUR, REFUSED_COLOUR = 0x5865F2, 0xE67E22
CONTENT, EMBED, DESCRIPTION, FIELD, TITLE, FOOTER = 2000, 6000, 4096, 1024, 256, 1024
DEFAULT_FILE_BYTES = 10 << 20


@dataclass(frozen=True)
class Abilities:
    """What the bot may send in one place."""

    prefix: str = "!"
    embeds: bool = True
    file_bytes: int = DEFAULT_FILE_BYTES  # 0 without Attach Files.


def main_text(content: str, embeds: Sequence[discord.Embed]) -> str:
    """What a message says, without its Markdown."""
    return markdown.unescape(content or (embeds[0].description or "" if embeds else ""))


def shown_text(content: str, embeds: Sequence[discord.Embed]) -> str:
    """What a button's id may refer to."""
    return "\n".join([main_text(content, embeds), *(embed.footer.text or "" for embed in embeds)])


def render(reply: Reply, able: Abilities) -> dict[str, Any]:
    """Arguments for `send`. The reply's pictures have been through the painter."""
    pictures = [
        discord.File(
            io.BytesIO(picture.draw()), f"{index}-{picture.name}", description=shortened(picture.alt, FIELD)
        )
        for index, picture in enumerate(reply.pictures if able.file_bytes else (), 1)
    ]
    fitting = [file for file in reply.files if len(file.content) <= able.file_bytes]
    notes = [*reply.notes, *(_left_out(file, able) for file in reply.files if file not in fitting)]
    if len(pictures) < len(reply.pictures):
        notes.append("With the Attach Files permission, the bot would show a picture here.")
    if able.embeds and not reply.conversational:
        content, embeds = "", _embeds(reply, notes, pictures, able.prefix)
    else:
        content, embeds = _content(reply, notes, able.prefix), []
    message: dict[str, Any] = {
        "content": content or None,
        "embeds": embeds,
        "files": [*pictures, *(discord.File(io.BytesIO(file.content), file.name) for file in fitting)][:10],
    }
    if reply.buttons:
        message["view"] = _view(reply.buttons, shown_text(content, embeds))
    return message


def _left_out(file: File, able: Abilities) -> Text:
    if not able.file_bytes:
        return [literal(file.name), " was not sent: the bot needs the Attach Files permission here."]
    size = f" has {len(file.content) / 2**20:.0f} MB, more than Discord takes here."
    return [literal(file.name), size, " The bot's operator can get it with the same command in the shell."]


def _body(reply: Reply, before: Text, after: str, prefix: str, limit: int) -> str:
    parts = [markdown.write([before, reply.text], prefix, limit - len(after) - 1)]
    for table in reply.tables:
        parts.append(
            markdown.write_table(table, limit - len(after) - sum(len(part) + 1 for part in parts) - 1)
        )
    return "\n".join(filter(None, [*parts, after]))


def _content(reply: Reply, notes: Sequence[Text], prefix: str) -> str:
    fields = [[bold(field.name), ": ", field.value] for field in reply.fields]
    small = [markdown.write(note, prefix, 250) for note in [*notes[:3], literal(reply.footer)]]
    ending = "\n".join(f"-# {line}" for note in small for line in note.splitlines())[: CONTENT // 2]
    room = CONTENT - len(ending) - 1
    listed = markdown.write(
        joined(fields), prefix, room * 2 // 3 if reply.text or reply.tables else room - 300
    )
    title: Text = [bold(shortened(reply.title, TITLE)), "\n"] if reply.title else ""
    return _body(reply, title, "\n".join(filter(None, [listed, ending])), prefix, CONTENT) or "Done."


def _embeds(
    reply: Reply, notes: Sequence[Text], pictures: Sequence[discord.File], prefix: str
) -> list[discord.Embed]:
    colour = COLOUR if reply.status is Status.DONE else REFUSED_COLOUR
    card = discord.Embed(colour=colour, title=markdown.write(literal(reply.title), prefix, TITLE) or None)
    if reply.footer:
        card.set_footer(text=shortened(reply.footer, FOOTER))
    remarks = markdown.write(joined([["💡 ", note] for note in notes]), prefix, FIELD)
    room = EMBED - len(card) - len(remarks) - 1
    card.description = _body(reply, "", "", prefix, min(DESCRIPTION, room)) or None
    for field in reply.fields[:24]:
        name = markdown.write(literal(field.name), prefix, TITLE) or "\u200b"
        room = EMBED - len(card) - len(remarks) - len(name) - 1
        if room > 20:
            value = markdown.write(field.value, prefix, min(FIELD, room)) or "\u200b"
            card.add_field(name=name, value=value, inline=field.inline)
    if remarks:
        card.add_field(name="\u200b", value=remarks, inline=False)
    embeds = [card, *(discord.Embed(colour=colour) for _ in pictures[1:10])]
    for embed, picture in zip(embeds, pictures, strict=False):
        embed.set_image(url=f"attachment://{picture.filename}")
    if not len(card) and not pictures:
        card.description = "Done."
    return embeds


def _view(buttons: Sequence[Button], shown: str) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for index, button in enumerate(buttons[:25]):
        custom_id = button_ids.pack(index, Request.of(button.command, button.options).line(), shown)
        if custom_id:
            label, style = shortened(button.label.strip(), 80) or "␣", discord.ButtonStyle[button.style]
            view.add_item(
                discord.ui.Button(label=label, style=style, custom_id=custom_id, disabled=button.disabled)
            )
    view.stop()  # Presses arrive as raw interactions, so discord.py need not keep the view.
    return view

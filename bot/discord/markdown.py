"""Writes text in Discord's Markdown so that nothing in it can format, link or break out."""

import re

from bot.commands.reply import Table
from bot.commands.tables import table_lines
from bot.commands.text import Span, Text, spans

# A link is shown as code, which cannot be clicked. Mentions and emoji stay whole: the client allows no pings.
_SPECIAL = re.compile(
    r"(?P<whole><(?:@[!&]?|#|a?:\w+:)\d+>)|(?P<link>(?:https?://|discord\.gg/|discord(?:app)?\.com/invite/)[^\s`]+)"
    r"|[\\*_~|`\[\]<]|(?:^|(?<=\n)) *(?P<start>[#>-]|\d+\.(?= ))",
    re.IGNORECASE,
)
_MARKUP = re.compile(r"\\(.)|`([^`]*)`|\*", re.DOTALL)


def _escape_one(match: re.Match[str]) -> str:
    if match["whole"]:
        return match[0]
    return f"`{match[0]}`" if match["link"] else f"{match[0][:-1]}\\{match[0][-1]}"


def escape(text: str) -> str:
    return _SPECIAL.sub(_escape_one, text)


def unescape(markdown: str) -> str:
    """The text that `write` was given."""
    return _MARKUP.sub(lambda match: match[1] or match[2] or "", markdown)


def _without_backticks(text: str) -> str:
    return text.replace("`", "ˋ")


def _write_span(span: Span, prefix: str) -> str:
    if not span.text.strip():
        return span.text
    match span.style:
        case "bold" | "italic":
            mark, core = "**" if span.style == "bold" else "*", span.text.strip()
            return span.text.replace(core, f"{mark}{escape(core)}{mark}", 1)
        case "code" | "command":
            return f"`{_without_backticks(prefix + span.text if span.style == 'command' else span.text)}`"
        case "channel":
            return f"<#{span.reference}>"
        case "role":
            return f"<@&{span.reference}>"
        case "moment":
            return f"<t:{span.reference}:f>"
    return escape(span.text)


def write(text: Text, prefix: str, limit: int) -> str:
    """At most `limit` characters of Markdown. Text is cut before it is marked up, so no mark is left open."""
    written = ""
    for span in spans(text):
        piece = _write_span(span, prefix)
        if len(written) + len(piece) > limit:
            kept = span.text
            while kept and len(written) + len(piece) >= limit:
                kept = kept[: min(len(kept) - 1, len(kept) * max(0, limit - len(written) - 1) // len(piece))]
                piece = _write_span(Span(kept, span.style, span.reference), prefix)
            return (written + piece)[: limit - 1] + "…" if limit > 0 else ""
        written += piece
    return written.strip()


def write_table(table: Table, limit: int) -> str:
    """A code block with as many rows as fit."""
    lines = [_without_backticks(line) for line in table_lines(table)]
    shown = len(lines)
    while shown and sum(len(line) + 1 for line in lines[:shown]) + 30 > limit:
        shown -= 1
    more = [f"… {len(lines) - shown} more"] if shown < len(lines) else []
    return "\n".join(["```", *lines[:shown], *more, "```"]) if shown else ""

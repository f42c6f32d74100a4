"""`help`."""

from typing import get_args

from bot.commands import catalogue
from bot.commands.context import Context
from bot.commands.options import String
from bot.commands.parser import find
from bot.commands.reply import Button, Field, Reply
from bot.commands.spec import Command, Section, command
from bot.commands.text import Text, bold, code, command_line, joined

FIRST_STEPS = ("generate once upon a time", "perplexity the cat sat on the mat", "topics", "stats")


def _names(context: Context, typed: str) -> list[str]:
    return sorted({*catalogue.first_words(), *(listed.name for listed in catalogue.listed())})


@command(
    "help",
    "List the commands, or explain one",
    String("command", "The command to explain", position="rest", longest=60, complete=_names),
    section="Server",
    examples=["help", "help generate"],
)
def help_(context: Context, command: str | None) -> Reply:
    name = (command or "").lstrip("!/").casefold()
    if not name:
        return _overview()
    if members := [member for member in catalogue.group(name).values() if not member.hidden]:
        lines = [_entry(command_line(member.usage), member.summary) for member in members]
        return Reply(
            joined(lines), title=catalogue.summary_of(name), data={"commands": [m.name for m in members]}
        )
    return _explanation(find(name)[0])


def _entry(term: Text, meaning: str) -> Text:
    return [term, " – ", meaning]


def _overview() -> Reply:
    fields = []
    for section in get_args(Section):
        lines: dict[str, Text] = {}
        for listed in catalogue.listed():
            first = listed.name.split()[0]
            if listed.section == section:
                lines[first] = _entry(command_line(first), catalogue.summary_of(first))
        if lines:
            fields.append(Field(section, joined(list(lines.values())), inline=False))
    return Reply(
        [
            "Language models learn from this channel's text, and you play with them. Try:\n",
            joined([command_line(line) for line in FIRST_STEPS]),
        ],
        title="Chattergram",
        fields=fields,
        notes=["`!help generate` explains one command. Options are typed as `name=value`."],
        buttons=[
            Button(name.capitalize(), find(name)[0].name) for name in ("generate", "topics", "stats", "play")
        ],
        data={"commands": [listed.name for listed in catalogue.listed()]},
    )


def _explanation(explained: Command) -> Reply:
    text: list[Text] = [command_line(explained.usage), f"\n{explained.summary}. ", explained.details]
    if explained.rights != "everyone":
        text.append(" It is for moderators.")
    if explained.examples:
        text += ["\n\n", bold("Examples"), "\n", joined([command_line(line) for line in explained.examples])]
    if explained.options:
        options = [_entry(code(option.name), option.described) for option in explained.options]
        text += ["\n\n", bold("Options"), "\n", joined(options)]
    return Reply(
        text,
        title=explained.name,
        data={
            "command": explained.name,
            "options": {option.name: option.described for option in explained.options},
            "examples": explained.examples,
        },
    )

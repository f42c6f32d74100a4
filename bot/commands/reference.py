"""Writes docs/commands.md from the declarations: `python -m bot.commands.reference > docs/commands.md`."""

from collections.abc import Iterator
from typing import get_args

from bot.commands import catalogue
from bot.commands.model_options import MODEL_OPTIONS
from bot.commands.options import Option
from bot.commands.spec import Command, Section

INTRODUCTION = """\
# Commands

This page is generated from the commands' declarations. Each command can be given in four ways:

| Where | Example |
|---|---|
| Discord, by prefix or mention | `!generate order=3 once upon` or `@Chattergram generate order=3 once upon` |
| Discord, as a slash command | `/generate prompt:once upon order:3` |
| `chattergram chat` | `!generate order=3 once upon`; a number presses that button |
| The shell | `chattergram generate "once upon" --order 3` |

In chat, options are `name=value` before or after the free text, and a value with spaces goes in double
quotes. Inside a prompt or a text to score, `name=value` is just text; inside a name it is refused. Quotation
marks around a name are dropped.

A moderator is a member with Manage Channels or the role from `!settings role`. A private reply to a
`!` command arrives as a direct message.

## The shell

    chattergram [--data DIR] [--channel NAME] [--user NAME] [--out DIR] [--json] COMMAND [TEXT] [--option X]

| Option | Meaning |
|---|---|
| `--data` | The data folder |
| `--channel` | A name, or a Discord channel's id, also while the bot runs. Each has its own corpus |
| `--user` | Who you are in games and contests. You always have a moderator's rights |
| `--out` | Where pictures and files go. Without it, files go to the working folder. None is overwritten |
| `--json` | Print one object. An infinite number is `null`, and a refusal has the key `error` |

The exit status is 0 for done, 1 for refused and 2 for wrong usage. Notes and progress go to standard error.
`chat` also reads piped lines, and then exits with the worst status among them.
"""


def _table(options: list[Option]) -> Iterator[str]:
    if options:
        yield "| Option | Meaning |\n|---|---|\n" + "\n".join(
            f"| `{o.name}` | {o.described} |" for o in options
        )


def _entry(command: Command) -> Iterator[str]:
    takes_model = all(option in command.options for option in MODEL_OPTIONS)
    remarks = [
        f"{command.summary}.",
        command.details,
        "It takes the [model options](#model-options)." * takes_model,
        {"everyone": "", "moderator": "For moderators.", "server": "For moderators of the server."}[
            command.rights
        ],
        "The reply is private." * command.private,
        f"It is also the message menu item “{command.menu}”." * bool(command.menu),
    ]
    yield f"### `!{command.usage}`"
    yield " ".join(filter(None, remarks))
    yield from _table([option for option in command.options if not (takes_model and option in MODEL_OPTIONS)])
    if command.examples:
        yield "\n".join(f"    !{line}" for line in command.examples)


def reference() -> str:
    blocks = [INTRODUCTION.rstrip(), "## Model options", *_table(list(MODEL_OPTIONS))]
    for section in get_args(Section):
        blocks.append(f"## {section}")
        blocks += [block for c in catalogue.listed() if c.section == section for block in _entry(c)]
    return "\n\n".join(blocks)


if __name__ == "__main__":
    print(reference())

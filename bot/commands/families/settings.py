"""`settings`: how the bot behaves in a server and its channels."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from bot.commands.blocked_words import folded
from bot.commands.context import Context
from bot.commands.generation import DEFAULTABLE, channel_defaults, checked_choice
from bot.commands.options import Channel, Number, Role, String, Switch, UsageError
from bot.commands.parser import as_typed, option_words
from bot.commands.reply import Field, File, Reply
from bot.commands.spec import command
from bot.commands.text import Text, channel, code, counted, joined, role
from lm.errors import Refusal

MOST_BLOCKED = 1000
LONGEST_BLOCKED = 60

channel_setting: Callable[..., Any] = partial(command, section="Server", essential=True, rights="moderator")
server_setting: Callable[..., Any] = partial(channel_setting, rights="server")


def _set_here(context: Context, **values: Any) -> None:
    context.app.preferences.set(context.caller.server_id, context.caller.channel_id, **values)


def _set_everywhere(context: Context, **values: Any) -> None:
    context.app.preferences.set(context.caller.server_id, None, **values)


def _channels(ids: list[int]) -> Text:
    return joined([channel(channel_id) for channel_id in ids], ", ") if ids else "every channel"


@command(
    "settings show",
    "Show how the bot behaves here",
    section="Server",
    examples=["settings"],
    default=True,
    essential=True,
)
def show(context: Context) -> Reply:
    now = context.preferences
    slurs = (
        "slurs too" if now.block_slurs and not context.caller.age_restricted else "slurs are not blocked here"
    )
    chime = f"{now.chime_percent:g}%, at most every {now.chime_cooldown:g} s" if now.chime_percent else "off"
    return Reply(
        title="Settings",
        fields=[
            Field("Prefix", code(now.prefix)),
            Field("Moderator role", role(now.role) if now.role else "none"),
            Field("Answers in", _channels(list(now.channels))),
            Field("Muted here", "yes" if now.muted else "no"),
            Field("Cooldown here", f"{now.cooldown:g} s" if now.cooldown else "none"),
            Field("Chimes in here", chime),
            Field("Blocked words", f"{len(now.blocked):,}; {slurs}"),
            Field("Defaults here", code(option_words(now.defaults)) if now.defaults else "none"),
        ],
        notes=["`!help settings` shows how to change them."],
        data={**vars(now), "blocked": len(now.blocked)},
    )


@server_setting(
    "settings prefix",
    "Change what commands begin with",
    String("prefix", "One to five characters, such as ? or cg!", required=True, position="word", longest=5),
    examples=["settings prefix !"],
)
def set_prefix(context: Context, prefix: str) -> Reply:
    if not prefix.isprintable() or re.search(r"[\s`]|^[/<@#]|^$", prefix):
        raise UsageError(
            "A prefix has no spaces or backticks, and does not begin with /, <, @ or #. Try `?`."
        )
    _set_everywhere(context, prefix=prefix)
    return Reply(["Commands now begin with ", code(prefix), ", as in ", code(f"{prefix}help"), "."])


@server_setting(
    "settings role",
    "Let a role change corpora and settings, as Manage Channels does",
    Role("role", "The role; leave it out for none", position="word"),
    examples=["settings role"],
)
def set_role(context: Context, **options: int | None) -> Reply:
    chosen = options["role"]
    if not context.caller.manages_server:
        raise Refusal(
            "Choosing the moderator role needs the Manage Channels permission for the whole server."
        )
    _set_everywhere(context, role=chosen)
    if chosen is None:
        return Reply("Only members with Manage Channels are moderators now.")
    return Reply(["Members of ", role(chosen), " are moderators now."])


@server_setting(
    "settings channels",
    "Keep the bot to certain channels",
    Channel("add", "A channel to answer in", position="word"),
    Channel("remove", "A channel to take off the list"),
    Switch("all", "Answer in every channel again"),
    examples=["settings channels all=on"],
)
def set_channels(context: Context, add: int | None, remove: int | None, all: bool | None) -> Reply:
    listed = [] if all else [kept for kept in context.preferences.channels if kept not in (add, remove)]
    allowed = [*listed, add] if add else listed
    if remove and not allowed:
        raise Refusal("That leaves no list of channels. Use `all=on`, or `!settings mute` in one channel.")
    _set_everywhere(context, channels=allowed)
    return Reply(["The bot answers in ", _channels(allowed), "."])


@channel_setting(
    "settings mute",
    "Silence the bot in this channel, or let it speak again",
    Switch("muted", "On to mute it", True, position="word"),
    examples=["settings mute off"],
    details="Settings and privacy commands still work.",
)
def mute(context: Context, muted: bool) -> Reply:
    _set_here(context, muted=muted)
    return Reply(
        "The bot is muted here until `!settings mute off`." if muted else "The bot is not muted here."
    )


@channel_setting(
    "settings cooldown",
    "Make each member wait between commands in this channel",
    Number("seconds", "The wait; 0 for none", required=True, position="word", low=0, high=3600),
    examples=["settings cooldown 5"],
    details="Moderators and the buttons of games do not wait.",
)
def set_cooldown(context: Context, seconds: float) -> Reply:
    _set_here(context, cooldown=seconds)
    return Reply(
        f"Members wait {seconds:g} s between commands here." if seconds else "There is no cooldown here."
    )


class Percentage(Number):
    def parse(self, typed: str) -> float:
        return super().parse(typed.removesuffix("%"))


@channel_setting(
    "settings chime",
    "Let the bot join in by itself now and then in this channel",
    Percentage(
        "percent", "The chance at each message; 0 for never", required=True, position="word", low=0, high=100
    ),
    Number("cooldown", "The fewest seconds between two of them", low=0, high=86_400),
    examples=["settings chime 0.5 cooldown=600", "settings chime 0"],
)
def set_chime(context: Context, percent: float, cooldown: float | None) -> Reply:
    if percent and context.app.settings.slash_only:
        raise Refusal("This bot cannot read messages, so it cannot chime in. Its operator can change that.")
    pause = context.preferences.chime_cooldown if cooldown is None else cooldown
    _set_here(context, chime_percent=percent, chime_cooldown=pause)
    chiming = f"The bot chimes in here at {percent:g}% of messages, at most every {pause:g} s."
    return Reply(chiming if percent else "The bot does not chime in here.")


@channel_setting(
    "settings defaults",
    "Choose the model and options that generate uses in this channel",
    *DEFAULTABLE,
    Switch("reset", "Forget the earlier defaults"),
    examples=["settings defaults order=3 temperature=0.8", "settings defaults reset=on"],
)
def set_defaults(context: Context, reset: bool | None, **options: Any) -> Reply:
    chosen = options if reset else channel_defaults(context, options)
    checked_choice(chosen)
    if chosen["lambdas"] and not chosen["order"]:
        raise UsageError("The default order changes with the corpus, so `lambdas` needs an `order`. Add one.")
    typed = {name: as_typed(value) for name, value in chosen.items() if value is not None}
    _set_here(context, defaults=typed)
    return Reply(["`!generate` uses ", code(option_words(typed)) if typed else "its own defaults", " here."])


WORDS = String(
    "words", "Words or phrases, with commas between them", required=True, position="rest", quotable=True
)


def _listed(words: str) -> list[str]:
    listed = [" ".join(folded(word).split()) for word in re.split(r"[,\n、，]", words)]
    if any(len(word) > LONGEST_BLOCKED for word in listed):
        raise UsageError(f"A phrase may have {LONGEST_BLOCKED} characters. Put commas between the words.")
    return list(filter(None, listed))


@server_setting(
    "settings block",
    "Mask words in everything that the bot writes or draws",
    WORDS,
    examples=["settings block rutabaga, brussels sprout"],
    details="Letter case, accents, decorative letters and English plurals make no difference.",
)
def block(context: Context, words: str) -> Reply:
    added = _listed(words)
    blocked = sorted({*context.preferences.blocked, *added})
    if len(blocked) > MOST_BLOCKED:
        raise Refusal(f"A server may block {MOST_BLOCKED:,} words. Make room with `!settings unblock`.")
    _set_everywhere(context, blocked=blocked)
    phrases = ["Words with no comma between them are blocked as one phrase."] * any(
        " " in word for word in added
    )
    return Reply(f"This server now blocks {counted(len(blocked), 'word')}.", notes=phrases)


@server_setting(
    "settings unblock", "Take words off the blocked list", WORDS, examples=["settings unblock rutabaga"]
)
def unblock(context: Context, words: str) -> Reply:
    before = context.preferences.blocked
    blocked = sorted({*before} - {*_listed(words)})
    if len(blocked) == len(before):
        raise Refusal("That is not on this server's list. `!settings blocked` sends you the list.")
    _set_everywhere(context, blocked=blocked)
    return Reply(f"This server now blocks {counted(len(blocked), 'word')}.")


@server_setting(
    "settings blocked", "Get the list of blocked words", examples=["settings blocked"], private=True
)
def list_blocked(context: Context) -> Reply:
    blocked = context.preferences.blocked
    files = [File("blocked.txt", "\n".join([*blocked, ""]).encode())] if blocked else []
    return Reply(f"This server blocks {counted(len(blocked), 'word')} of its own.", files=files)


@server_setting(
    "settings slurs",
    "Choose whether slurs are masked outside age-restricted channels",
    Switch("blocked", "On to mask them", required=True, position="word"),
    examples=["settings slurs on"],
)
def set_slurs(context: Context, blocked: bool) -> Reply:
    _set_everywhere(context, block_slurs=blocked)
    return Reply("Slurs are masked outside age-restricted channels." if blocked else "Slurs are not masked.")

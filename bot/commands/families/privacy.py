"""`privacy`: what is stored about a member, and their say in it."""

from bot.commands.app import App
from bot.commands.context import Context
from bot.commands.options import Switch
from bot.commands.reply import Button, Field, File, Reply, Status
from bot.commands.spec import chore, command
from bot.commands.text import Text, channel, counted, joined, literal
from bot.corpora import forgetting
from bot.corpora.exporting import export_member
from bot.store import privacy
from bot.store.personal import holdings
from lm.errors import Refusal

SHOWN_PLACES = 8
# A member can reach these wherever the bot is, and nobody else sees the answer.
TRAITS = {"section": "Server", "private": True, "essential": True}


@chore(3600)
def wipe_erased_bytes(app: App) -> None:
    forgetting.wipe(app.store, patient=True)


def _policy(app: App) -> Text:
    chat = (
        "The bot stores messages, with their author and time, only where a moderator has switched on "
        "listening or imported them. Its models learn from them, and it may quote them there."
        if app.settings.learn_from_messages
        else "The bot does not learn from messages."
    )
    text = (
        f"{chat} It stores what you enter in games and contests until that expires. Prompts are not stored. "
        "A channel's data is deleted with the channel, and a server's when the bot leaves it."
    )
    return [text, " ", literal(app.settings.privacy_url)] if app.settings.privacy_url else text


@command(
    "privacy show",
    "Show what is stored about you, and your choices",
    examples=["privacy"],
    default=True,
    **TRAITS,
)
def show(context: Context) -> Reply:
    app, caller = context.app, context.caller
    app.corpora.catch_up()
    with app.store.read() as db:
        held = privacy.held(db, caller.user_id)
        opted_out = privacy.is_opted_out(db, caller.user_id)
        imitable = privacy.imitable_in(db, caller.user_id)
        others = {holding.LABEL: len(holding.export(db, caller.user_id)) for holding in holdings()}
    total = sum(each.documents for each in held)
    lines: list[Text] = [
        [
            f"{counted(each.documents, 'message')} {'heard' if each.kind == 'chat' else 'imported'} in ",
            channel(each.channel_id),
        ]
        for each in sorted(held, key=lambda each: -each.documents)[:SHOWN_PLACES]
    ]
    if len(held) > SHOWN_PLACES:
        lines.append(f"{counted(total, 'message')} in all")
    lines += [f"{label}: {count:,}" for label, count in others.items() if count]
    learning = "You have opted out." if opted_out else "You have not opted out."
    imitation = f"Allowed in {counted(len(imitable), 'server')}." if imitable else "Not allowed."
    choice = Button("Opt in again", "privacy optin") if opted_out else Button("Opt out", "privacy optout")
    return Reply(
        joined(lines) if lines else "Nothing that you wrote is stored.",
        title="Your data",
        fields=[
            Field("Learning from you", learning),
            Field("Imitating you", f"{imitation} `!privacy imitation` changes that."),
            Field("Policy", _policy(app), inline=False),
            Field(
                "Contact",
                literal(app.settings.contact or "Ask this server's moderators who runs the bot."),
                inline=False,
            ),
        ],
        buttons=[
            Button("Export", "privacy export"),
            choice,
            Button("Erase", "privacy erase", style="danger"),
        ],
        data={
            "messages": total,
            "other": others,
            "opted_out": opted_out,
            "imitable_in": imitable,
            "contact": app.settings.contact,
        },
    )


@command(
    "privacy export",
    "Get a file of everything stored about you",
    examples=["privacy export"],
    slow=True,
    **TRAITS,
)
def export(context: Context) -> Reply:
    context.app.corpora.catch_up()
    name, content = export_member(context.app.store, context.caller.user_id)
    return Reply(
        "This is everything that the bot stores about you.", files=[File(name, content)], data={"file": name}
    )


@command(
    "privacy optout", "Stop the bot learning from you, in every server", examples=["privacy optout"], **TRAITS
)
def opt_out(context: Context) -> Reply:
    with context.app.store.write() as db:
        privacy.opt_out(db, context.caller.user_id)
        stored = sum(each.documents for each in privacy.held(db, context.caller.user_id))
    text = "You have opted out. The bot will store none of your messages, from chat, history or imports."
    return Reply(
        f"{text} It still has {counted(stored, 'earlier message')} of yours." if stored else text,
        buttons=[Button("Erase them", "privacy erase", style="danger")] if stored else [],
        data={"opted_out": True, "messages": stored},
    )


@command(
    "privacy optin",
    "Let the bot learn from you again, after opting out",
    examples=["privacy optin"],
    **TRAITS,
)
def opt_in(context: Context) -> Reply:
    with context.app.store.write() as db:
        was_out = privacy.is_opted_out(db, context.caller.user_id)
        privacy.opt_in(db, context.caller.user_id, context.caller.sent_at)
    return Reply(
        "Listening channels will learn from what you write from now on. Nothing earlier is added."
        if was_out
        else "You had not opted out. To let the bot imitate you, use `!privacy imitation on`.",
        data={"opted_out": False},
    )


@command(
    "privacy imitation",
    "Allow or forbid generating in your style, in this server",
    Switch("allowed", "Whether `generate as=` may imitate you", required=True, position="word"),
    examples=["privacy imitation off"],
    **TRAITS,
)
def imitation(context: Context, allowed: bool) -> Reply:
    caller = context.caller
    if caller.is_direct and allowed:
        raise Refusal("Imitation is allowed server by server. Run this in the server where you want it.")
    with context.app.store.write() as db:
        if allowed and privacy.is_opted_out(db, caller.user_id):
            raise Refusal("You have opted out of all learning. `!privacy optin` undoes that first.")
        for server_id in privacy.imitable_in(db, caller.user_id) if caller.is_direct else [caller.server_id]:
            privacy.set_imitable(db, caller.user_id, server_id, allowed)
    return Reply(
        "Members of this server can now generate text in your style. It is always labelled as generated."
        if allowed
        else f"Nobody can generate text in your style{'' if caller.is_direct else ' in this server'}.",
        data={"imitable": allowed},
    )


@command(
    "privacy erase",
    "Erase everything stored about you, in every server",
    Switch("confirm", "Go ahead without asking", False),
    examples=["privacy erase"],
    details="It also opts you out, and withdraws the models that learned from you.",
    slow=True,
    **TRAITS,
)
def erase(context: Context, confirm: bool) -> Reply:
    caller = context.caller
    if not confirm:
        return Reply(
            "This erases your messages, game scores and contest entries in every server, for good, and "
            "opts you out. An erased contest entry cannot be graded. Nothing has been erased yet.",
            buttons=[Button("Erase everything", "privacy erase", {"confirm": True}, "danger")],
            status=Status.REFUSED,
        )
    context.progress("Erasing")
    count = forgetting.erase_member(context.app.corpora, caller.user_id, patient=caller.route == "terminal")
    return Reply(
        f"Erased {counted(count, 'item')} and withdrew any model that learned from you. You are opted out; "
        "the bot keeps only your id, to honour that.",
        replace=True,
        data={"erased": count, "opted_out": True},
    )

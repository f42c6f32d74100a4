"""`corpus use` and `corpus export`: the two ways in which text leaves its channel."""

from bot.commands.context import Context
from bot.commands.families.corpus.remove import channel_sources, source_named, source_names
from bot.commands.link import link_to_discord
from bot.commands.options import Channel, String
from bot.commands.reply import File, Reply
from bot.commands.spec import command
from bot.commands.text import channel as mention
from bot.commands.text import counted
from bot.corpora.exporting import export_sources
from bot.corpora.importing import Room
from bot.store import shares, sources
from lm.errors import Refusal

LARGEST_SENT_BYTES = 100 << 20  # No server takes more, so there is no use in packing on.


@command(
    "corpus use",
    "Use another channel's corpus here too",
    Channel("channel", "The channel whose corpus to use", required=True, position="word"),
    section="Corpus",
    details=(
        "What that channel adds, hears or removes later applies here too. Everyone who can see this "
        "channel must be able to see that one, and the share ends if that changes. "
        "`!corpus remove #channel` also ends it."
    ),
    rights="moderator",
)
def use(context: Context, channel: int) -> Reply:
    app, here = context.app, context.caller.channel_id
    if channel == here:
        raise Refusal("This channel already uses its own corpus. Name another channel.")
    _check_audience(context, channel)
    with app.store.write() as db:
        lent = len(sources.of_channel(db, channel)) - len(shares.borrowed(db, channel))
        if not lent:
            raise Refusal(
                "That channel has no corpus of its own. Add text to it first, or add the text here."
            )
        shares.start(db, here, channel)
        Room.of(app.settings).check(db, here)
        _check_audience(context, channel)  # Again, now that a change of permissions would see the share.
    return Reply(
        ["This channel now also uses the corpus of ", mention(channel), f": {counted(lent, 'source')}."],
        data={"uses": channel, "sources": lent},
    )


def _check_audience(context: Context, lender_id: int) -> None:
    caller = context.caller
    if (
        caller.route == "terminal" and caller.channel_id < 0
    ):  # Only the operator sees the terminal's channels.
        return
    link = link_to_discord(context.app, "Sharing must check who can see each channel")
    lender, here = (
        link.audience(caller.server_id, lender_id),
        link.audience(caller.server_id, caller.channel_id),
    )
    if lender is None or here is None or not link.may_view(caller, lender_id):
        raise Refusal(
            "That is not a channel of this server that you can see. Name one that is, not a thread."
        )
    if lender.age_restricted and not here.age_restricted:
        raise Refusal("That channel is age-restricted and this one is not. Use its corpus in one that is.")
    if not here.within(lender):
        raise Refusal(
            "Some who can see this channel cannot see that one, so its text would reach a wider audience. "
            "Use it in a channel that is at least as private."
        )


@command(
    "corpus export",
    "Download the files in this channel's corpus",
    String("name", "One source; by default all files", position="rest", quotable=True, complete=source_names),
    section="Corpus",
    details="Each file comes back as JSON Lines, which `!corpus add` reads. Heard chat is not exported.",
    rights="moderator",
    private=True,
    slow=True,
)
def export(context: Context, name: str | None) -> Reply:
    members = channel_sources(context)
    chosen = [source_named(members, name)] if name else members
    files = [s for s in chosen if s.owner_id == context.caller.channel_id and s.kind in ("file", "export")]
    if not files:
        raise Refusal(
            "There is no file to export: only files that were added in this channel can be. Library "
            "corpora are added by name, and members export their own messages with `!privacy export`."
        )
    limit = None if context.caller.route == "terminal" else LARGEST_SENT_BYTES
    content = export_sources(context.app.store, files, limit, context.progress)
    total = sum(source.documents for source in files)
    return Reply(
        f"Exported {counted(len(files), 'file')}, with {counted(total, 'document')}.",
        files=[File("corpus.zip", content)],
        data={"sources": [source.name for source in files], "documents": total},
    )

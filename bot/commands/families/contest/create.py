"""`contest create`."""

import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

from bot.commands.context import Context
from bot.commands.families.contest import wording
from bot.commands.families.contest.finding import LONGEST_NAME, actor, for_staff
from bot.commands.families.contest.rules import LARGEST_FILE_MB, RULE_OPTIONS, changes
from bot.commands.link import refuse_private_thread, require_learning
from bot.commands.options import Attachment, Choice, Integer, String, Upload, UsageError
from bot.commands.reply import Button, Reply, Table
from bot.commands.spec import command
from bot.commands.text import Text, counted, literal
from bot.contests import founding, roster, schedule
from bot.contests.founding import Founded, Material
from bot.corpora import library
from bot.corpora.scrubbing import cleaned
from bot.store import documents
from bot.store.contests import contests, entries
from bot.store.contests.contests import Rules
from bot.store.document import Document
from lm.errors import Refusal

TELLING_TOKENS = 5000  # A smaller final test cannot tell close entries apart.


@command(
    "contest create",
    "Start a contest on a text of yours",
    String("name", "Its name", required=True, position="rest", longest=LONGEST_NAME, quotable=True),
    Attachment("file", "Text that students cannot get"),
    String(
        "source",
        "For practice instead: a library corpus or a source here",
        complete=lambda _, typed: library.complete(typed),
        quotable=True,
    ),
    *RULE_OPTIONS,
    String("column", "A table's text column", longest=100),
    Choice(
        "unit", "What a token is; whitespace suits tokenised text", "word", choices=("word", "whitespace")
    ),
    Integer("vocabulary", "The most words; the rest become UNK", 20_000, low=10, high=200_000),
    section="Contests",
    examples=["contest create warm-up source=shakespeare deadline=7d"],
    details=(
        "Use the slash command, so that nobody sees the file. The bot removes duplicates, splits the text "
        "under a secret seed, freezes the vocabulary and scores four baselines. The contest belongs to this "
        "channel, and whoever can see the channel can enter."
    ),
    rights="moderator",
    private=True,
    slow=True,
)
def create(
    context: Context,
    name: str,
    file: Upload | None,
    source: str | None,
    column: str | None,
    unit: str,
    vocabulary: int,
    **options: Any,
) -> Reply:
    caller, store = context.caller, context.app.store
    if not (name := roster.tidy(name)):
        raise UsageError("The contest needs a name that can be seen. Type another.")
    if bool(file) == bool(source):
        raise UsageError(
            "A contest needs one text: a `file`, or for practice a `source` such as `source=shakespeare`."
        )
    with store.read() as db:
        founding.require_room(db, caller.server_id, name)
    # Discord's limit does not bind a channel that exists only in the terminal.
    rules = Rules(file_mb=LARGEST_FILE_MB) if caller.channel_id < 0 else Rules()
    values = changes(context, options, rules, min(caller.sent_at, time.time()), None)
    blank = Material((), unit, vocabulary)
    material = _of_file(context, file, column, blank) if file else _of_source(context, str(source), blank)
    material = _without_unwilling(context, material)
    places = {"channel_id": caller.channel_id, "place_id": caller.place_id}
    founded = founding.found(store, material, actor(context), context.progress, name=name, **places, **values)
    return for_staff(context, _created(context, founded))


def _of_file(context: Context, file: Upload, column: str | None, blank: Material) -> Material:
    from bot.contests.splitting import within_limit
    from bot.corpora.readers import read_path

    refuse_private_thread(context.app, context.caller)
    if file.from_message:
        require_learning(
            context.app,
            "Delete your message before students see the file, and give it to the slash command "
            "`/contest create` instead. A file that is attached to a message counts as message content.",
        )
    allowed = context.app.settings.learn_from_messages
    reading = read_path(
        file.fetch(), name=file.name, column=column, allow_discord_exports=allowed, progress=context.progress
    )
    texts = list(within_limit(reading))
    context.notes.extend(map(literal, reading.notes))
    if reading.is_discord_export:
        return _of_messages(context, blank._replace(documents=texts, practice="its text is Discord messages"))
    practice = "" if context.caller.unseen else "its file was posted in the channel"
    return blank._replace(documents=texts, practice=practice, from_messages=file.from_message)


def _of_source(context: Context, name: str, blank: Material) -> Material:
    from bot.contests.splitting import within_limit
    from lm.text import Tokenized

    corpus = context.app.corpora.named(context.caller.channel_id, name, context.progress)
    if any(source.kind == "chat" for source in corpus.sources):
        raise Refusal(
            "A contest hands out its text for good, and members may still delete what the bot heard here. "
            "Name another `source`, or give a `file`."
        )

    def read() -> Iterator[Document]:
        for source in corpus.sources:
            for document in documents.of_source(db, source.id):
                yield document._replace(text=Tokenized(document.text)) if source.tokenized else document

    with context.app.store.read() as db:
        texts = list(within_limit(read()))
    place = "the library" if all(source.kind == "library" for source in corpus.sources) else "a corpus here"
    from_messages = any(source.from_messages for source in corpus.sources)
    material = blank._replace(
        documents=texts, practice=f"its text is in {place}", from_messages=from_messages
    )
    return _of_messages(context, material) if corpus.has_messages else material


def _of_messages(context: Context, material: Material) -> Material:
    prefix, skipped = context.preferences.prefix, Counter[str]()
    kept = [message for each in material.documents if (message := cleaned(each, prefix, skipped))]
    return material._replace(documents=kept, from_messages=True)


def _without_unwilling(context: Context, material: Material) -> Material:
    """Nothing by members who have opted out, whatever kind of file names them."""
    with context.app.store.read() as db:
        unwilling = contests.opted_out(db, material.authors)
    return material._replace(documents=[d for d in material.documents if d.author_id not in unwilling])


def _created(context: Context, founded: Founded) -> Reply:
    contest = founded.contest
    with context.app.store.read() as db:
        stage = schedule.stage(db, contest, context.caller.sent_at)
        baselines = {e.label: e.public or 0 for e in entries.baselines(db, contest.id) if e.board == "models"}
    removed = f", after removing {counted(founded.duplicates, 'duplicate')}" * bool(founded.duplicates)
    notes: list[Text] = wording.practice_note(contest)
    if contest.sizes["final"] < TELLING_TOKENS:
        notes.append("The final test is small, so many entries will tie. 100,000 words or more do better.")
    if context.caller.channel_id > 0:
        notes.append("The bot announces it in this channel, reminds students, and posts the final scores.")
    return Reply(
        [wording.timing(contest, stage), f" The text was split by {founded.unit}{removed}."],
        wording.title(contest, "created"),
        tables=[
            Table(["Baseline", "Perplexity"], [[n, wording.public_text(s)] for n, s in baselines.items()])
        ],
        fields=wording.staff_fields(contest, context.caller),
        notes=notes,
        buttons=[Button("See the students' files", "contest data", {"contest": contest.name})],
        data=wording.facts(contest, stage)
        | {"split_by": founded.unit, "duplicates": founded.duplicates, "baselines": baselines},
    )

"""`arpa`: back-off models to and from the files that KenLM and SRILM use."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

from bot.commands.context import Context
from bot.commands.families.course import next_token, scores
from bot.commands.families.course.inputs import TEXT, documents_to_score, named_file
from bot.commands.model_options import (
    ORDER,
    SMOOTHING,
    SMOOTHING_PARAMETERS,
    UNIT,
    chosen_model,
    model_choice,
)
from bot.commands.options import Attachment, Integer, Switch, Upload, UsageError
from bot.commands.reply import Field, File, Reply, Table
from bot.commands.spec import command
from bot.commands.text import literal
from lm.errors import Refusal

if TYPE_CHECKING:
    from lm import NgramModel

UPLOADED_BYTES = 100 << 20  # Unpacked. The operator's own files may be larger.

MODEL_FILE = Attachment("file", "An ARPA file, plain or gzip")
FILE_UNIT = replace(UNIT, help="How to split the text; by default as the file says, or else at spaces")
_HOW = "Attach the file, or in the shell put its path first."


@command(
    "arpa export",
    "Save the corpus's n-gram model as an ARPA file, for KenLM and other tools",
    ORDER,
    SMOOTHING,
    UNIT,
    *(option for option in SMOOTHING_PARAMETERS if option.name != "alpha"),
    Integer("min_count", "Leave out the n-grams seen less often than this", 1, low=1, high=10**9),
    Integer("max_ngrams", "Keep only this many n-grams, those that matter most", low=1, high=10**9),
    Switch("gzip", "Compress the file; on by default in Discord"),
    section="Learn",
    examples=["arpa export order=2", "arpa export order=3 min_count=2"],
    details="A pruned model still sums to 1. In the shell, `--out` names the folder for the file.",
    rights="moderator",
    slow=True,
)
def export(
    context: Context, min_count: int, max_ngrams: int | None, gzip: bool | None, **options: Any
) -> Reply:
    from gzip import compress
    from io import BytesIO

    from bot.corpora.readers.limits import size_text

    in_terminal = context.caller.route == "terminal"
    if context.corpus.has_messages and not in_terminal:
        raise Refusal(
            "An ARPA file holds the corpus's text, and members could not erase theirs from it. "
            "The bot's operator can export this corpus in the shell."
        )
    fitted = chosen_model(context, model_choice(options))
    context.progress("Writing the file…")
    model = cast("NgramModel", fitted.model).pruned(min_count, max_ngrams)
    model.save_arpa(content := BytesIO())
    file = File(f"{model.order}-gram.arpa", content.getvalue())
    if gzip or (gzip is None and not in_terminal):
        file = File(f"{file.name}.gz", compress(file.content, compresslevel=4, mtime=0))
    reply = _contents(model, file.name)
    return replace(
        reply,
        fields=[*reply.fields, Field("Size", size_text(len(file.content)))],
        footer=fitted.description,
        files=[file],
        data={**reply.data, "bytes": len(file.content)},
    )


@command(
    "arpa import",
    "Load an ARPA file, check it, and score a text with it",
    replace(TEXT, help="A text to score; without one, the file is described"),
    MODEL_FILE,
    Attachment("text_file", "A file to score"),
    FILE_UNIT,
    section="Learn",
    details=f"{_HOW} The model is used for this command alone.",
    slow=True,
)
def import_(
    context: Context, text: str, file: Upload | None, text_file: Upload | None, unit: str | None
) -> Reply:
    model, name, text = _load(context, file, text, unit)
    documents, _ = documents_to_score(context, text, text_file)
    if not documents:
        return _contents(model, name)
    if model.tokenizer == "whitespace":  # A line is a sentence, as in KenLM.
        documents = [line for document in documents for line in document.splitlines()]
    return scores.in_detail(model, model.evaluate(documents), f"{model.order}-gram from {name}")


@command(
    "arpa next",
    "Show what an ARPA file's model expects after a text",
    next_token.CONTEXT,
    MODEL_FILE,
    next_token.TOP,
    FILE_UNIT,
    section="Learn",
    details=_HOW,
    slow=True,
)
def next_(context: Context, text: str, file: Upload | None, top: int, unit: str | None) -> Reply:
    model, name, text = _load(context, file, text, unit)
    return next_token.predictions(model, text, top, f"{model.order}-gram from {name}")


def _load(context: Context, file: Upload | None, text: str, unit: str | None) -> tuple[NgramModel, str, str]:
    """The model, its file's name, and the text without the path that may lead it."""
    from lm import NgramModel

    if file is None:
        path, _, rest = text.partition(" ")
        file, text = (
            (whole, "") if (whole := named_file(context, text)) else (named_file(context, path), rest)
        )
    if file is None:
        raise UsageError(f"No ARPA file was found. {_HOW}")
    context.progress("Reading the model…")
    limit = {} if context.caller.route == "terminal" else {"max_bytes": UPLOADED_BYTES}
    model = NgramModel.load_arpa(file.fetch(), unit, **limit)
    context.notes.extend(map(literal, model.notes))
    return model, file.name, text


def _contents(model: NgramModel, name: str) -> Reply:
    levels = model.trie.levels.tolist()
    ngrams = [levels[order + 1] - levels[order] for order in range(1, model.order + 1)]
    return Reply(
        title=name,
        tables=[
            Table(["Order", "N-grams"], [[str(order), f"{size:,}"] for order, size in enumerate(ngrams, 1)])
        ],
        fields=[Field("Unit", model.tokenizer), Field("Sums to 1", "yes" if model.normalized else "no")],
        data={
            "order": model.order,
            "ngrams": ngrams,
            "unit": model.tokenizer,
            "normalized": model.normalized,
        },
    )

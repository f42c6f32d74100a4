"""The text that a command is asked to score."""

import re
from os.path import isfile

from bot.commands.context import Context
from bot.commands.options import Attachment, Prose, String, Upload, UsageError
from lm.errors import Refusal

MOST_CHARACTERS = 20_000_000
_FILE_NAME = re.compile(r"(?!\w+://)\S+\.(?:txt|md|[ct]sv|jsonl?|gz|zip|arpa)", re.IGNORECASE)

TEXT = Prose("text", "The text to score", "", position="rest", longest=MOST_CHARACTERS)
FILE = Attachment("file", "A file to score instead")
COLUMN = String("column", "The column that holds the text, if the file is a table")


def named_file(context: Context, typed: str) -> Upload | None:
    """In the terminal, text such as `notes.txt` that names a file means that file.

    A mistyped name is refused, because its own perplexity would pass for the file's.
    """
    if context.caller.route != "terminal":
        return None
    exists = ("." in typed or "/" in typed) and isfile(typed)  # noqa: PTH113
    return FILE.convert(typed, context.caller) if exists or _FILE_NAME.fullmatch(typed) else None


def documents_to_score(
    context: Context, text: str, file: Upload | None, column: str | None = None
) -> tuple[list[str], str]:
    """What was typed, attached or replied to, if anything, and the name of its file."""
    if file and text:
        raise UsageError("That is both a text and a file. Give one of them to score.")
    if not (file := file or named_file(context, text)):
        text = text or context.caller.replied_text
        return [text] if text.strip() else [], ""

    from bot.corpora.readers import read_path

    # Scored text is neither stored nor learned, so a chat export is as good as any other file.
    reading = read_path(
        file.fetch(), name=file.name, column=column, allow_discord_exports=True, progress=context.progress
    )
    documents, characters = [], 0
    for document in reading:
        documents.append(document.text)
        if (characters := characters + len(document.text)) > MOST_CHARACTERS:
            raise Refusal(f"That file has over {MOST_CHARACTERS:,} characters of text. Score a part of it.")
    return documents, reading.name

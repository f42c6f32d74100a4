import gzip
import json

import pytest

from bot.store.document import Document
from lm.errors import Refusal
from tests.support.exports import FIRST_MESSAGE_ID, exported_message, exporter_json, zipped
from tests.support.reading import read

OWL = 300_000_000_000_000_001
EXPORTER_CSV = (
    "AuthorID,Author,Date,Content,Attachments,Reactions\n"
    f'"{OWL}","owl","01/02/2023 9:30 AM","we bake bread","",""\n'
    f'"{OWL}","owl","01/02/2023 9:31 AM","Pinned a message.","",""\n'
)
PACKAGE = [{"ID": FIRST_MESSAGE_ID, "Timestamp": "2024-02-01 09:30:00", "Contents": "we bake bread"}]
EXPORTS = {
    "exporter JSON": exporter_json([exported_message(0, "we bake bread")]),
    "old exporter JSON": json.dumps(
        {"messages": [{"id": "5", "timestamp": "", "content": "we bake bread", "author": {"id": "7"}}]}
    ).encode(),
    "exporter CSV": EXPORTER_CSV.encode(),
    "old exporter CSV": EXPORTER_CSV.replace(",", ";").replace("\n", ";\r\n").encode(),
    "package JSON": json.dumps(PACKAGE).encode(),
    "package CSV": b"ID,Timestamp,Contents,Attachments\n1,2024-02-01 09:30:00+00:00,we bake bread,\n",
    "markov-discord": b'[{"message": "we bake bread", "attachments": []}]',
}


@pytest.mark.parametrize("kind", EXPORTS)
@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zipped({"a/notes.txt": data})])
def test_an_export_is_read_only_where_that_is_allowed(kind, pack):
    reading, documents = read(pack(EXPORTS[kind]), allow_discord_exports=True)
    assert [document.text for document in documents] == ["we bake bread"]
    assert reading.is_discord_export
    for column in (None, "2"):
        with pytest.raises(Refusal, match="CHATTERGRAM_LEARN_FROM_MESSAGES"):
            read(pack(EXPORTS[kind]), column=column)


def test_only_what_members_wrote_is_kept():
    messages = [
        exported_message(0, "we bake bread", kind="Reply"),
        exported_message(1, "Joined the server.", kind="GuildMemberJoin"),
        exported_message(2, "beep", is_bot=True),
        exported_message(3, ""),
    ]
    reading, documents = read(exporter_json(messages), "general.json", allow_discord_exports=True)
    assert documents == [
        Document("we bake bread", OWL, "Night Owl", 1706779800, FIRST_MESSAGE_ID, None, "general")
    ]
    assert reading.skipped == {"system messages": 1, "by bots": 1, "without text": 1}


def test_an_ambiguous_date_keeps_the_text_and_the_author():
    (document,) = read(EXPORTER_CSV, allow_discord_exports=True)[1]
    assert (document.time, document.author_id) == (None, OWL)


def test_ids_above_two_to_the_53_are_exact():
    assert read(EXPORTS["package JSON"], allow_discord_exports=True)[1][0].message_id == FIRST_MESSAGE_ID


def test_ids_rounded_by_a_spreadsheet_are_refused():
    with pytest.raises(Refusal, match="rounded"):
        read(EXPORTER_CSV.replace(str(OWL), "3.00001E+17"), allow_discord_exports=True)


def test_the_text_export_is_refused_in_favour_of_json():
    rule = "=" * 62
    content = (
        f"{rule}\r\nGuild: Bakers\r\nChannel: general\r\n{rule}\r\n\r\n[01/02/2024 09:30] owl\r\nhello\r\n"
    )
    with pytest.raises(Refusal, match="as JSON"):
        read(content, allow_discord_exports=True)


def test_the_whole_data_package_is_refused():
    package = zipped({"Account/user.json": "{}", f"Messages/c{OWL}/messages.json": EXPORTS["package JSON"]})
    with pytest.raises(Refusal, match="one channel's"):
        read(package, allow_discord_exports=True)

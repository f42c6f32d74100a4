"""Files in the shapes that Discord's exporters write."""

import io
import json
import zipfile

FIRST_MESSAGE_ID = 1_100_000_000_000_000_001


def exported_message(number, text, author=300_000_000_000_000_001, *, kind="Default", is_bot=False):
    return {
        "id": str(FIRST_MESSAGE_ID + number),
        "type": kind,
        "timestamp": "2024-02-01T10:30:00.123+01:00",
        "timestampEdited": None,
        "isPinned": False,
        "content": text,
        "author": {"id": str(author), "name": "owl", "nickname": "Night Owl", "isBot": is_bot, "roles": []},
        "attachments": [],
        "reactions": [],
    }


def exporter_json(messages):
    export = {"guild": {"id": "1", "name": "Bakers"}, "channel": {"id": "2", "name": "general"}}
    return json.dumps(export | {"messages": messages, "messageCount": len(messages)}, indent=2).encode()


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in files.items():
            writer.writestr(name, content)
    return archive.getvalue()

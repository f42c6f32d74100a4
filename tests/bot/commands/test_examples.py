"""The examples in `!help` are run as a newcomer would type them."""

import pytest

from bot.commands import catalogue
from tests.support.heard import listen

SECTIONS = ("Play", "Learn", "Corpus")
EXAMPLES = [
    example
    for command in catalogue.listed()
    if command.section in SECTIONS and command.name != "train"
    for example in command.examples
]


@pytest.fixture
def settings_overrides():
    return {"learn_from_messages": True}


@pytest.mark.parametrize("example", EXAMPLES)
def test_the_example_works(chat, data_folder, example):
    """Each starts in an empty channel, unless it is about what a channel already has."""
    if example.startswith("corpus remove"):
        chat(example.replace("remove", "add"))
    if example.startswith("listen"):
        listen(chat)
    reply = chat(example)
    assert reply.text or reply.tables or reply.fields
    assert reply.data.get("count") != 0, "It looks up a word that the starter corpus lacks."
    for picture in reply.pictures:
        assert picture.draw().startswith(b"\x89PNG")

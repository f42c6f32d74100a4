"""The replies of topics and statistics fit Discord, and their buttons work."""

import pytest

from tests.support.simulated import shown


@pytest.mark.parametrize(
    ("line", "label", "before", "after"),
    [
        ("!topics 50", "Next", "20 · ", "40 · "),
        ("!topics 4", "Open topic 1", "4 topics", "Topic 1 of 4"),
        ("!stats", "Content words", "MATTR", "Content word"),
        ("!collocations", "Trigrams", "Likelihood ratio", "Likelihood ratio"),
        ("!cfd class by=category", "Next", "Page 1", "Page 2"),
    ],
)
async def test_a_reply_has_a_picture_and_a_button_rewrites_it(server, line, label, before, after):
    await server.member.send(server.channel, line)
    reply = server.channel.last_message
    first = shown(reply)
    assert before in first and len(reply.attachments) == 1
    await server.member.click(reply, label=label)
    rewritten = server.channel.last_message
    assert rewritten.id == reply.id and len(rewritten.attachments) == 1
    assert after in shown(rewritten) and shown(rewritten) != first

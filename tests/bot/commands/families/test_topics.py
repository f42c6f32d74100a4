import pickle
from dataclasses import replace

import pytest

from bot.corpora.topics import topic_model
from bot.store import documents
from bot.store.document import Document
from bot.store.topic_choices import TopicChoice
from tests.support.chat import said
from tests.support.subjects import BAKING, SAILING, SAILING_WORDS, planted, subject_of

YEAR = 366 * 86400


def number_of(subject, reply):
    return [subject_of(words[:5]) for words in reply.data["topics"]].index(subject) + 1


@pytest.fixture
def two(chat):
    """Baking in 1971, then sailing in 1973."""
    chat.add(
        [
            *(Document(line, time=YEAR) for line in BAKING),
            *(Document(line, time=3 * YEAR) for line in SAILING),
        ]
    )
    return chat("topics")


def test_each_topic_has_words_a_share_coherence_and_a_passage(two):
    sailing = number_of("sailing", two) - 1
    assert len(two.fields) == 2
    assert two.data["typical"][sailing] in SAILING and two.data["typical"][sailing] in said(two)
    assert two.data["shares"][sailing] == pytest.approx(0.5, abs=0.1)
    assert f"coherence {two.data['coherence'][sailing]:.2f}" in two.fields[sailing].name
    (picture,) = two.pictures
    assert two.data["topics"][0][0] in picture.alt
    assert pickle.loads(pickle.dumps(picture.draw))().startswith(b"\x89PNG")


def test_a_topic_opens_and_leads_to_the_next(chat, two):
    first = chat.press(two, "Open topic 1")
    second = chat.press(first, "Next")
    assert [reply.data["words"][:3] for reply in (first, second)] == [
        words[:3] for words in two.data["topics"]
    ]
    assert all(picture.draw() for picture in second.pictures)
    assert "no topic 3 among 2" in chat.refused("topics topic=3")


def test_topics_over_time(chat, two):
    reply = chat.press(two, "Over time")
    assert reply.tables[0].rows[number_of("sailing", two) - 1][2].startswith("1973")
    assert reply.data["group_shares"][0][number_of("baking", two) - 1] > 0.85
    assert reply.pictures[0].draw()


def test_without_dates_the_refusal_names_what_works(chat):
    chat.add(BAKING + SAILING)
    assert "by=part" in chat.refused("topics by=time")
    assert len(chat.press(chat("topics"), "Through the text").data["groups"]) == 10


def test_what_a_text_is_about(chat, two):
    reply = chat("topics the crew fought the storm")
    assert reply.fields[0].name.startswith(f"Topic {number_of('sailing', two)} ")
    assert "None of that text's words" in chat.refused("topics zeppelin")


def test_a_topic_number_refers_to_the_channels_last_list(chat):
    texts, _ = planted(3, 200, 20)
    chat.add(texts)
    chat.but(channel_id=11).add(texts)
    listed = chat("topics 6 seed=4")
    assert chat("topics topic=5").data["words"][:5] == listed.data["topics"][4][:5]
    assert "among 3" in chat.but(channel_id=11).refused("topics topic=5")
    chat.add(texts[:20], "more.txt")
    assert "among 3" in chat.refused("topics topic=5")


@pytest.mark.parametrize("options", ["", "unit=character order=8"])
def test_generating_on_a_topic(chat, two, options):
    line = f"generate topic={number_of('sailing', two)} copy_guard=off {options}"
    words = " ".join(chat(f"{line} seed={seed}").data["text"] for seed in range(8)).split()
    assert sum(word in SAILING_WORDS for word in words) > 10
    assert not {"flour", "dough", "oven"} & set(words)


def test_a_deleted_message_is_never_the_typical_passage(chat, two):
    quoted = two.data["typical"][0]
    with chat.app.store.write() as db:
        documents.delete(db, "text = ?", (quoted,))
    assert quoted not in said(chat("topics")) + said(chat("topics topic=1"))


def test_members_names_are_not_topic_words(chat):
    names = ["Marisol", "Quentin"]
    chat.add(
        [
            Document(f"{names[i % 2]} {line}", author_name=names[i // 2 % 2])
            for i, line in enumerate(BAKING + SAILING)
        ]
    )
    assert not {"marisol", "quentin"} & {word for words in chat("topics").data["topics"] for word in words}


def test_too_little_text(chat):
    chat.add(["ok then"])
    assert "takes 20 content words" in chat.refused("topics")


def test_a_refit_that_reorders_topics_does_not_change_what_a_number_means(chat, two, monkeypatch):
    model = topic_model(chat.context().corpus, TopicChoice(2))
    swapped = replace(
        model, topic_words=model.topic_words[::-1], passage_topics=model.passage_topics[:, ::-1]
    )
    monkeypatch.setattr("bot.commands.families.topics.topic_model", lambda *_: swapped)
    assert chat("topics topic=1").data["words"][:3] == two.data["topics"][0][:3]


def test_a_text_that_begins_with_a_number_does_not_renumber_the_topics(chat, two):
    assert "among 3 topics" in chat(f"topics 3 {SAILING[0]}").title
    assert chat("topics topic=1").data["topics"] == two.data["topics"]

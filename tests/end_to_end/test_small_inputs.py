"""Small corpora that have broken similar tools, from an uploaded file to the reply."""

import math

import pytest

from tests.support.chat import said
from tests.support.heard import stored, upload
from tests.support.simulated import shown


@pytest.fixture
def learn(chat, tmp_path):
    return lambda *lines: chat("corpus add", upload(tmp_path, "notes.txt", "\n".join(lines)))


def written(chat, prompt="", seed=0):
    return chat(f"generate copy_guard=off seed={seed} {prompt}").data["text"]


def test_any_prompt_continues_and_an_unknown_word_is_named(chat, learn):
    learn("we bake bread", "we bake pies")
    for prompt in ("bake", "zeppelin"):
        assert written(chat, prompt).startswith(f"{prompt} ")
    assert chat("generate copy_guard=off zeppelin").data["unknown"] == ["zeppelin"]


def test_a_prompt_continues_whatever_its_case(chat, learn):
    learn("hello there crew")
    assert written(chat, "temperature=0 Hello") == "Hello there crew"


def test_brackets_and_quotes_are_learned_spaced_and_closed(chat, learn):
    learn("tea (green) wins", '"soup" is fine')
    texts = {written(chat, seed=seed) for seed in range(20)}
    assert any("(green)" in text for text in texts) and any('"soup"' in text for text in texts)
    assert all(text.count("(") == text.count(")") and text.count('"') % 2 == 0 for text in texts)


def test_accents_are_intact_in_two_sentences(app, learn):
    learn("Él llegó. Ñandú corrió.")
    corpus = app.corpora.of(10).encoded()
    assert {"Él", "llegó", "Ñandú", "corrió"} <= set(corpus.vocabulary.words)
    assert len(corpus.sentence_offsets) - 1 == 2


def test_added_text_is_used_at_once(chat, learn):
    learn("we bake bread")
    written(chat)
    learn("quokka parade today")
    assert written(chat, "temperature=0 quokka") == "quokka parade today"


def test_a_gru_keeps_its_prompt_and_states_its_minimum(chat, learn):
    learn("ok then")
    assert chat("generate model=gru seed=1 moon").data["text"].startswith("moon")
    assert "at least" in chat.refused("train")


def test_unseen_pairs_and_words_score_finitely(chat, learn):
    learn("red fox runs", "blue owl naps", "dogs dig holes", "rain falls")
    scores = [chat(f"perplexity {text}").data for text in ("red owl runs", "dogs dig tunnels", "rain falls")]
    assert all(math.isfinite(score["perplexity"]) for score in scores)
    assert [(score["tokens"], score["unknown"]) for score in scores] == [(4, 0), (4, 1), (3, 0)]


def test_a_corpus_with_nothing_new_to_say_names_the_remedy(chat, learn):
    learn("hello there crew")
    reply = chat.attempt("generate seed=1")
    assert "copy_guard" in said(reply) or reply.data["text"] != "hello there crew"


@pytest.mark.parametrize("settings_overrides", [{"learn_from_messages": True}])
async def test_a_chime_is_neither_learned_nor_answered(app, server, chat):
    channel = server.channel
    chat.but(server_id=server.guild.id, channel_id=channel.id)("corpus add python")
    for line in ("!listen on", "!settings chime 100"):
        await server.moderator.send(channel, line)
    messages, texts = len(channel.history()), stored(app, channel.id)
    await server.member.send(channel, "hi")
    assert len(channel.history()) == messages + 2
    assert channel.last_message.author.bot and shown(channel.last_message)
    assert stored(app, channel.id) == [*texts, "hi"]

import math
import random

import pytest

import lm
from tests.support.chat import said
from tests.support.simulated import shown


def test_a_worked_example_of_the_chain_rule(chat):
    chat.add(["we bake bread", "we bake pies", "we eat pies"])
    reply = chat("perplexity order=2 smoothing=mle we bake pies")
    assert reply.tables[0].rows == [
        ["we", "<s>", "3/3", "1.0000"],
        ["bake", "we", "2/3", "0.6667"],
        ["pies", "bake", "1/2", "0.5000"],
        ["</s>", "pies", "2/2", "1.0000"],
    ]
    assert reply.data["perplexity"] == pytest.approx(3**0.25)
    assert (reply.data["tokens"], reply.data["unknown"]) == (4, 0)
    assert reply.data["surprising"][0] == {"token": "pies", "bits": 1.0}
    assert reply.pictures[0].draw().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("options", "contexts"),
    [
        ("", [["<s>"], [], ["owl"], ["owl", "naps"]]),
        ("smoothing=laplace", [["<s>"], ["<s>", "red"], ["red", "owl"], ["owl", "naps"]]),
        ("boundaries=off", [[], [], ["owl"]]),
    ],
)
def test_the_table_has_the_context_that_was_used(chat, options, contexts):
    chat.add(["red fox runs", "blue owl naps"])
    steps = chat(f"perplexity order=3 {options} red owl naps").data["steps"]
    assert [step["context"] for step in steps] == contexts


def test_unknown_words_are_named_with_any_other_case_that_is_known(chat):
    chat.add(["dogs dig holes"])
    reply = chat("perplexity Dogs dig tunnels")
    assert math.isfinite(reply.data["perplexity"]) and reply.data["unknown"] == 2
    assert "Unknown: Dogs (it knows dogs), tunnels" in said(reply)


def test_a_zero_makes_it_infinite_and_names_the_ngram(chat):
    chat.add(["red fox runs", "blue owl naps"])
    reply = chat("perplexity smoothing=mle order=2 red owl naps")
    assert reply.data["perplexity"] == math.inf and reply.data["impossible"] == ["red", "owl"]
    assert "infinite" in reply.title and "never saw red owl" in said(reply)


@pytest.mark.parametrize("text", ["", "the fox sees my hat"])
def test_an_unnormalised_score_is_not_called_a_perplexity(chat, lines, text):
    chat.add(lines)
    reply = chat(f"perplexity smoothing=backoff {text}")
    assert reply.data["perplexity"] is None
    assert said(reply).lower().count("perplexity") == 1 and "no perplexity" in said(reply)


@pytest.mark.parametrize(
    ("options", "fit"),
    [
        ("order=3", lambda train: lm.NgramModel.fit(train, 3)),
        ("order=4 unit=character", lambda train: lm.NgramModel.fit(train, 4, tokenizer="character")),
        ("model=mix", lambda train: lm.MixtureModel.fit(train)),
    ],
)
def test_with_no_text_it_scores_what_the_model_has_not_seen(chat, lines, options, fit):
    chat.add(lines)
    train, held_out = lm.split(lines)
    reply = chat(f"perplexity {options}")
    assert reply.data["perplexity"] == pytest.approx(fit(train).evaluate(held_out).perplexity)
    assert not reply.pictures and "steps" not in reply.data


def test_a_tiny_corpus_has_nothing_to_hold_out(chat):
    chat.add(["rain falls"])
    assert "too small" in chat.refused("perplexity")
    data = chat("perplexity rain falls").data
    assert (data["tokens"], data["more_surprising_than"]) == (3, None)


@pytest.mark.parametrize("options", ["", "model=mix", "unit=character"])
def test_standing_among_held_out_lines(chat, lines, options):
    chat.add(lines)
    held_out = lm.split(lines)[1]
    ranks = [chat(f"perplexity {options} {line}").data["more_surprising_than"] for line in held_out]
    assert 0.35 < sum(ranks) / len(ranks) < 0.6
    scrambled = chat(f"perplexity {options} moon the sees today aunt")
    assert f"more surprising than all of the corpus's {len(held_out)} held-out lines" in said(scrambled)


def test_trained_on_text_is_labelled(chat, lines):
    chat.add(lines)
    assert "Trained-on text. This text" in said(chat(f"perplexity {lines[0]}"))
    assert "Trained-on text. Some of" in said(chat(f"perplexity {lines[0]}\n\nmy hat sees the owl"))
    assert not chat("perplexity my hat sees the owl").data["trained_on"]


def test_random_digits_have_a_perplexity_of_ten(chat):
    rng = random.Random(0)
    chat.add(["".join(rng.choices("0123456789", k=1000)) for _ in range(50)])
    digits = "".join(rng.choices("0123456789", k=3000))
    assert chat(f"perplexity unit=character order=2 {digits}").data["perplexity"] == pytest.approx(
        10, rel=0.02
    )


@pytest.mark.parametrize("options", ["model=gru", "model=mix unit=character"])
def test_the_gru_scores_any_text(chat, lines, options):
    chat.add(lines[:100])
    reply = chat(f"perplexity {options} Ñandú 你好 🦉")
    assert math.isfinite(reply.data["perplexity"]) and reply.data["tokens"] == 11
    assert "learned Shakespeare" in said(reply)


def test_typed_attached_and_replied_text_score_alike(chat, lines, upload):
    chat.add(lines)
    text = "the fox paints a café"
    file = upload("line.txt", text.encode("utf-16"))
    replies = [
        chat(f"perplexity {text}"),
        chat("perplexity", file),
        chat("perplexity", upload("rows.csv", f"Author;Text\nowl;{text}\n".encode())),
        chat.but(replied_text=text)("perplexity"),
        chat.but(route="terminal")(f"perplexity {file.fetch()}"),
    ]
    assert len({reply.data["perplexity"] for reply in replies}) == 1
    assert "Give one" in chat.refused("perplexity more words", file)


def test_only_the_terminal_takes_a_path_for_a_file(chat, lines, upload):
    chat.add(lines)
    path = upload("secret.txt", b"quokka").fetch()
    assert "quokka" not in chat(f"perplexity {path}").data["unknown_words"]


def test_a_long_text_gets_a_short_table_and_a_picture(chat, lines, upload):
    chat.add(lines)
    reply = chat("perplexity", upload("long.txt", "\n\n".join(lines * 2).encode()))
    assert len(reply.tables[0].rows) == 25 and len(reply.data["steps"]) == 2000
    assert reply.data["tokens"] == 2 * sum(len(line.split()) + 1 for line in lines)
    assert reply.pictures[0].draw().startswith(b"\x89PNG")


async def test_a_message_can_be_scored_by_replying_or_from_its_menu(server):
    message = await server.member.send(server.channel, "the quokka is a function")
    await server.member.send(server.channel, "!perplexity", reply_to=message)
    by_reply = server.channel.last_message
    by_menu = await server.member.context_menu(server.channel, "How surprising?", message)
    for answer in (by_reply, by_menu.response or by_menu.followups[0]):
        assert "Perplexity" in shown(answer) and "quokka" in shown(answer)
        assert answer.attachments


def test_gibberish_does_not_look_ordinary_under_a_generous_smoothing(chat, lines):
    chat.add([f"{line} rare{number}" for number, line in enumerate(lines)])
    generous = chat("perplexity smoothing=good-turing order=1 xq zzv qqp wwk")
    assert generous.data["more_surprising_than"] == 1
    assert "flatters the perplexity" in said(generous)
    assert "flatters" not in said(chat("perplexity xq zzv qqp wwk"))


def test_a_mistyped_path_is_not_scored_as_text(chat):
    shell = chat.but(route="terminal")
    for line in ("perplexity no/such.txt", "arpa import no/such.arpa to be"):
        assert "There is no file no/such." in shell.refused(line)
    assert shell("perplexity open such.txt").data["tokens"] == chat("perplexity such.txt").data["tokens"] + 1


@pytest.mark.parametrize(
    ("kind", "name", "learned"),
    [
        ("library", "shakespeare", True),
        ("library", "shakespeare/hamlet", True),
        ("library", "gutenberg/shakespeare-hamlet", False),
        ("file", "shakespeare", False),
    ],
)
def test_the_starter_gru_learned_only_the_librarys_plays(chat, kind, name, learned):
    chat = chat.but(channel_id=77)
    chat.add(["To be, or not to be, that is the question.", "The rest is silence."], name, kind)
    assert chat("perplexity model=gru The rest is silence.").data["trained_on"] is learned

import pytest

from tests.support.chat import said

BAKING = ["we bake bread", "we bake pies"]


def test_the_starter_corpus_answers_and_says_so(chat):
    reply = chat("generate")
    assert len(reply.data["text"].split()) >= 5
    assert "starter corpus" in said(reply) and "!corpus library" in said(reply)


def test_the_shown_seed_repeats_the_text(chat):
    first = chat("generate the")
    assert f"seed={first.data['seed']}" in first.footer
    assert chat(f"generate the seed={first.data['seed']}").data["text"] == first.data["text"]


def test_again_and_continue(chat):
    first = chat("generate seed=1 order=2 the class")
    again, continued = chat.press(first, "Again"), chat.press(first, "Continue")
    assert again.data["text"].startswith("the class") and again.data["text"] != first.data["text"]
    assert continued.data["text"].startswith(first.data["text"])
    assert len(continued.data["text"]) > len(first.data["text"])
    assert "2-gram" in continued.footer


def test_why_gives_the_probabilities_of_that_text(chat):
    chat.add([*BAKING, "we bake bread"])
    reply = chat("generate smoothing=mle order=2 temperature=0 copy_guard=off we")
    explained = chat.press(reply, "Why?")
    assert explained.private
    assert explained.tables[0].rows[:2] == [["bake", "100%", ""], ["bread", "67%", "pies 33%"]]
    chat.add(["we sail", "we sail", "we sail", "we sail"], "more.txt")
    assert "has changed" in said(chat.press(reply, "Why?"))


def test_unknown_prompt_words_are_reported(chat):
    chat.add(BAKING)
    reply = chat("generate zeppelin copy_guard=off")
    assert reply.data["unknown"] == ["zeppelin"] and "zeppelin" in said(reply).splitlines()[1]
    assert len(reply.data["text"]) > len("zeppelin")


def test_added_text_is_used_at_once_and_only_in_its_channel(chat):
    chat.add(BAKING)
    chat("generate we bake copy_guard=off")
    chat.add(["quokka parade today"], "more.txt")
    assert chat("generate quokka temperature=0 copy_guard=off").data["text"] == "quokka parade today"
    assert chat.but(channel_id=11)("generate quokka").data["unknown"] == ["quokka"]


def test_the_guard_holds_for_greedy_text_from_a_file(chat):
    chat.add(["one two three four five six seven eight nine ten eleven twelve"])
    assert "nine ten" not in said(chat.attempt("generate temperature=0 one"))


@pytest.mark.parametrize("settings_overrides", [{"learn_from_messages": True}])
def test_the_guard_cannot_be_lifted_for_chat(chat):
    chat.add(BAKING, kind="export")
    assert "stays on" in chat.refused("generate copy_guard=off")


def test_options_that_do_not_apply_are_refused(chat):
    assert "does not apply" in chat.refused("generate model=gru order=3")


@pytest.mark.parametrize("settings_overrides", [{"model_cache_mb": 16}])
def test_a_model_that_cannot_fit_is_refused_with_an_order_that_would(chat):
    message = chat.refused("generate unit=character order=8")
    chat(f"generate unit=character {message.split('. ')[-1].split()[0]}")


@pytest.mark.parametrize("settings_overrides", [{"model_cache_mb": 16}])
def test_the_default_order_is_one_that_fits(chat):
    fitting = chat.refused("generate unit=character order=8").split("order=")[1][0]
    assert f"character {fitting}-gram" in chat("generate unit=character").footer


def test_textbook_greedy_text_on_brown(chat, data_folder):
    chat("corpus add brown/news")
    reply = chat("generate living order=2 smoothing=mle temperature=0 boundaries=off length=9")
    assert reply.data["text"].replace(" ", "") == "livinginthefirsttime.ThePresidentKennedy,"


def test_blend_and_required_word(chat):
    chat.add([*BAKING, "they bake a cake"], "baking.txt")
    chat.add(["we sail boats", "they sail a ship"], "sailing.txt")
    reply = chat("generate blend=baking.txt:3,sailing.txt with=ship")
    assert "ship" in reply.data["text"].lower() and "baking.txt 75% + sailing.txt 25%" in reply.footer
    assert "do not go together" in chat.refused("generate blend=baking.txt topic=1")


def test_why_calls_back_off_values_scores_however_they_were_chosen(chat):
    assert "own probability" in said(chat("why length=3"))
    assert "own score" in said(chat("why length=3 alpha=0.4"))
    chat("settings defaults smoothing=backoff")
    assert "own score" in said(chat("why length=3"))

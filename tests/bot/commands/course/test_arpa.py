import pytest

from tests.support.chat import said

TEXT = "the fox paints a zeppelin today"


@pytest.mark.parametrize("unit", ["word", "character", "whitespace"])
def test_an_exported_model_scores_and_predicts_as_the_channels_does(chat, lines, upload, unit):
    chat.add(lines)
    (file,) = chat(f"arpa export order=3 unit={unit}").files
    assert file.name == "3-gram.arpa.gz"
    model = upload(file.name, file.content)
    expected = chat(f"perplexity order=3 unit={unit} {TEXT}").data["perplexity"]
    assert chat(f"arpa import {TEXT}", model).data["perplexity"] == pytest.approx(expected, rel=1e-4)
    ours, theirs = chat(f"next order=3 unit={unit} top=1 the old"), chat("arpa next top=1 the old", model)
    assert ours.tables[0].rows[0][:2] == theirs.tables[0].rows[0][:2]


def test_pruning_leaves_a_smaller_model_that_sums_to_one(chat, lines, upload):
    chat.add(lines)
    whole, pruned = chat("arpa export order=4"), chat("arpa export order=4 min_count=5 gzip=off")
    assert pruned.data["ngrams"][-1] < whole.data["ngrams"][-1] / 2
    declared = [f"ngram {order}={size}" for order, size in enumerate(pruned.data["ngrams"], 1)]
    assert "\n".join(declared) in pruned.files[0].content.decode()
    described = chat("arpa import", upload("pruned.arpa", pruned.files[0].content)).data
    assert described["normalized"] and described["ngrams"] == pruned.data["ngrams"]


def test_in_the_shell_paths_come_first_and_each_line_is_a_sentence(chat, lines, upload):
    chat.add(lines)
    shell = chat.but(route="terminal")
    path = upload("my.arpa", shell("arpa export unit=whitespace").files[0].content).fetch()
    text = upload("text.txt", b"the fox sees\nthe owl feeds\n").fetch()
    assert shell(f"arpa import {path} {text}").data["tokens"] == 8
    assert shell(f"arpa import {path} the fox").data["tokens"] == 3
    assert "No ARPA file" in chat.refused(f"arpa import {path}")


def test_a_file_that_does_not_sum_to_one_has_no_perplexity(chat, upload):
    cheat = upload(
        "cheat.arpa", b"\\data\\\nngram 1=4\n\n\\1-grams:\n-99 <s>\n0 </s>\n0 <unk>\n0 a\n\n\\end\\\n"
    )
    reply = chat("arpa import a a", cheat)
    assert reply.data["perplexity"] is None and "sum to 3" in said(reply)


def test_refusals_name_the_cause(chat, lines, upload):
    chat.add(lines)
    assert "ARPA" in chat.refused("arpa import", upload("notes.txt", b"just words"))
    assert "laplace" in chat.refused("arpa export order=2 smoothing=laplace")
    assert "Manage Channels" in chat.member(7).refused("arpa export")


@pytest.mark.parametrize("settings_overrides", [{"learn_from_messages": True}])
def test_members_messages_leave_only_through_the_shell(chat, lines):
    chat.add(lines, kind="export")
    assert "operator" in chat.refused("arpa export")
    assert chat.but(route="terminal")("arpa export").files

import pytest

from bot.commands.reply import Reply
from bot.terminal.chat import completions
from bot.terminal.render import Printer, save
from bot.terminal.session import Session


def test_options_in_either_style_and_place(shell):
    first = shell("--json", "generate", "the class", "--seed", 3, "--top-k", 9).json
    assert first["text"].startswith("the class")
    assert shell("generate", "seed=3", "the", "class", "--top_k=9", "--json").json == first


def test_a_quoted_argument_is_all_text(shell):
    assert shell("--json", "generate", "set order=3").json["text"].startswith("set order=3")


def test_standard_output_holds_the_text_alone(shell):
    result = shell("generate", "--seed", 3)
    assert result.out == shell("--json", "generate", "--seed", 3).json["text"] + "\n"
    assert "starter corpus" in result.err and "Again: chattergram generate" in result.err


@pytest.mark.parametrize(
    ("arguments", "status", "hint"),
    [
        (["genrate"], 2, "generate"),
        (["generate", "--ordr", "3"], 2, "--order"),
        (["generate", "--order", "nine"], 2, "whole number"),
        (["generate", "bad \udcff bytes"], 2, "encoding"),
        (["--user", "\udcff", "help"], 2, "encoding"),
        (["settings", "mtue"], 2, "mute"),
        (["settings", "unblock", "leek"], 1, "chattergram settings blocked"),
    ],
)
def test_exit_statuses(shell, arguments, status, hint):
    result = shell(*arguments)
    assert (result.status, result.out) == (status, "") and hint in result.err


def test_a_refusal_is_one_object_too(shell):
    assert "whole number" in shell("--json", "generate", "--order", "nine").json["error"]


def test_bad_settings_are_named(shell, monkeypatch):
    monkeypatch.setenv("CHATTERGRAM_MODEL_CACHE_MB", "lots")
    result = shell("help")
    assert result.status == 1 and "CHATTERGRAM_MODEL_CACHE_MB" in result.err


def test_a_discord_channel_is_reached_by_its_id(shell, chat):
    chat.but(server_id=5, channel_id=123456789012345678).add(["quokka parade today"])
    arguments = ["--json", "generate", "quokka", "--copy-guard", "off", "--temperature", 0]
    assert shell("--channel", 123456789012345678, *arguments).json["text"] == "quokka parade today"
    assert shell("--channel", "other", *arguments).json["unknown"] == ["quokka"]


def test_chat_reads_piped_lines_and_presses_buttons(shell):
    result = shell("chat", piped="!generate seed=1 the\n2\n\n!nonsense\nquit\n!help\n")
    first, continued = result.out.splitlines()
    assert continued.startswith(first) and continued != first
    assert result.status == 2 and "no command" in result.err


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("!gen", ["generate"]),
        ("settings mu", ["mute"]),
        ("!generate hi temp", ["temperature="]),
        ("!generate smoothing=wit", ["witten-bell"]),
    ],
)
def test_completion(line, offered):
    session = Session()
    assert list(completions(session, line)[1]) == offered
    session.close()


def test_text_cannot_steer_the_terminal(capsys):
    Printer("!").show(Reply("a\x1b]0;title\x07b\u202e"))
    assert capsys.readouterr().out == "a\ufffd]0;title\ufffdb\ufffd\n"


def test_infinite_numbers_are_null(capsys):
    Printer("!", as_json=True).show(Reply(data={"scores": [float("inf"), 1.5]}))
    assert '"scores": [null, 1.5]' in capsys.readouterr().out


def test_saving_stays_in_the_folder_and_overwrites_nothing(tmp_path):
    names = [save(tmp_path, "../a b.txt.gz", content).name for content in (b"1", b"1", b"2")]
    assert names == ["a-b.txt.gz", "a-b.txt.gz", "a-b-2.txt.gz"]
    assert (tmp_path / "a-b.txt.gz").read_bytes() == b"1"


def test_a_suggested_command_stays_in_its_channel(shell):
    assert "Again: chattergram --channel 'my room' generate" in shell("--channel", "my room", "generate").err


def test_server_settings_need_a_channel_whose_server_is_known(shell):
    assert "has not seen" in shell("--channel", 123456789012345678, "settings", "prefix", "?").err

import dataclasses

from bot.commands.dispatcher import dispatch
from bot.commands.parser import Request, parse
from bot.commands.reply import Status
from tests.support.chat import said


def test_an_unexpected_failure_shows_only_a_reference(chat, caplog):
    def broken(context, **options):
        raise KeyError("secret detail")

    command = dataclasses.replace(parse("help").command, handler=broken)
    reply = dispatch(chat.context(), Request(command, {}))
    reference = said(reply).split("reference ")[1][:8]
    assert reply.status is Status.REFUSED and "secret" not in said(reply)
    assert reference in caplog.text


def test_a_missing_option_gets_an_example(chat):
    reply = chat.attempt("settings cooldown")
    assert reply.status is Status.WRONG_USAGE and "!settings cooldown 5" in said(reply)


def test_discord_cannot_name_a_file_on_the_host(chat, tmp_path):
    (tmp_path / "host.txt").write_text("private words")
    assert "attached file" in chat.refused(f"perplexity file={tmp_path / 'host.txt'}")

import pytest

from bot.commands.app import App
from tests.support.chat import Chat, said


def test_a_role_gives_moderators_rights_but_cannot_pass_them_on(chat):
    helper = chat.member(7, role_ids=frozenset({555000000000000000}))
    helper.refused("settings cooldown 3")
    chat("settings role <@&555000000000000000>")
    helper("settings cooldown 3")
    assert "Manage Channels" in helper.refused("settings role")


def test_rights_in_one_channel_do_not_reach_the_server(chat):
    local = chat.member(7, manages_channel=True)
    local("settings mute")
    assert "whole server" in local.refused("settings prefix ?")


def test_muting_holds_for_one_channel_and_can_be_undone(chat):
    chat("settings mute")
    assert "switched off" in chat.refused("help")
    chat.but(channel_id=11)("help")
    chat("settings mute off")
    chat("help")


def test_allowed_channels(chat):
    chat("settings channels <#11>")
    chat.refused("help")
    chat.but(channel_id=11)("help")
    chat.but(server_id=2, channel_id=20)("help")
    assert "all=on" in chat.refused("settings channels remove=<#11>")
    chat("settings channels all=on")
    chat("help")


def test_cooldown_is_per_member(chat):
    chat("settings cooldown 600")
    chat.member(7)("help")
    assert "cooldown" in chat.member(7).refused("help")
    chat.member(8)("help")
    chat("help")
    chat("help")


def test_defaults_apply_to_the_channel_and_give_way(chat):
    chat.add(["we bake bread", "we bake pies", "they eat pies daily"])
    chat("settings defaults order=3")
    chat("settings defaults smoothing=witten-bell length=4")
    assert "3-gram witten-bell" in chat("generate we").footer
    assert "2-gram witten-bell" in chat("generate order=2 we").footer
    assert "mixture" in chat("generate model=mix we").footer
    assert "none" in said(chat.but(channel_id=11)("settings")).splitlines()[8]
    chat("settings defaults reset=on")
    assert "kneser-ney" in chat("generate we").footer


def test_blocked_words_hold_for_output_prompts_and_refusals(chat):
    chat.add(["we bake Turnip pies", "we eat turnip soup"])
    chat("settings block TURNIP, leek")
    replies = [
        chat("generate copy_guard=off temperature=0 we"),
        chat("generate türnip"),
        chat.attempt("generate order=turnip"),
    ]
    for reply in replies:
        assert "▇▇▇▇▇▇" in said(reply) and "rnip" not in repr(reply).lower()
    assert chat("settings blocked").files[0].content == b"leek\nturnip\n"
    chat("settings unblock Turnip")
    assert said(chat("generate turnip")).startswith("turnip")


def test_settings_survive_a_restart(chat, app):
    chat("settings chime 0.25% cooldown=60")
    restarted = App(app.settings)
    shown = Chat(restarted)("settings").data
    restarted.close()
    assert (shown["chime_percent"], shown["chime_cooldown"]) == (0.25, 60)


def test_everyone_cannot_be_the_moderator_role(chat):
    assert "Everyone has the role" in chat.refused("settings role <@&1>")
    assert chat("settings").data["role"] is None


@pytest.mark.parametrize(
    ("defaults", "asked", "model"),
    [
        ("smoothing=laplace k=0.1 order=3", "smoothing=mle", "3-gram mle"),
        ("smoothing=witten-bell order=3", "k=0.5", "3-gram laplace"),
        ("k=0.1 order=3", "discount=0.5", "3-gram kneser-ney"),
        ("smoothing=interpolation order=2 lambdas=0.5,0.5", "order=3", "3-gram interpolation"),
        ("model=gru", "blend=python", "n-gram blend"),
        ("model=mix order=2", "blend=python", "n-gram blend"),
        ("model=gru", "topic=1", "-gram kneser-ney"),
    ],
)
def test_the_callers_options_win_over_defaults(chat, defaults, asked, model):
    chat(f"settings defaults {defaults}")
    assert model in chat(f"generate length=8 seed=1 {asked}").data["model"]


def test_new_defaults_displace_those_that_they_contradict(chat):
    chat("settings defaults smoothing=laplace k=0.1 order=2")
    chat("settings defaults smoothing=witten-bell")
    assert chat("settings").data["defaults"] == {"order": "2", "smoothing": "witten-bell"}


@pytest.mark.parametrize(
    ("defaults", "cause"),
    [
        ("smoothing=mle k=1", "takes no k"),
        ("discount=0", "above 0"),
        ("top_p=0", "above 0"),
        ("order=2 lambdas=0.5,0.9", "sum to 1"),
        ("order=4 lambdas=0.5,0.5", "needs 4 lambdas"),
        ("lambdas=0.5,0.5", "order"),
    ],
)
def test_invalid_defaults_are_not_stored(chat, defaults, cause):
    assert cause in chat.refused(f"settings defaults {defaults}")
    assert chat("settings").data["defaults"] == {}

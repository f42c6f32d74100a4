import pytest

from bot.corpora.scrubbing import is_command, scrubbed

RANDOM = "q7Zx2LmP9vRt4Ks8Wd1YbN6c"


@pytest.mark.parametrize(
    "secret",
    [
        "zoë.baker+rye@example.co.uk",
        "+44 20 7946 0958",
        "+12025550143",
        "(202) 555-0143",
        "202.555.0143",
        "555-0143",
        "06 39 98 12 34",
        "06.39.98.12.34",
        "07700900123",
        "０９０１２３４５６７８",
        "4111 1111 1111 1111",
        "discord.gg/bakers",
        "https://Discord.com/invite/bakers",
        "https://discord.com/api/webhooks/1/abc",
        "postgres://baker:rye@db/loaves",
        "ghp_" + "a1" * 18,
        "AKIA" + "ABCD" * 4,
        f"{RANDOM}.Gh7kQ2.{RANDOM}_x-{RANDOM}",
        "9f86d081884c7d659a2feaa0c55ad015",
        "123e4567-e89b-12d3-a456-426614174000",
    ],
)
def test_details_and_secrets_are_dropped_and_the_rest_is_kept(secret):
    assert scrubbed(f"here it is {secret} thanks") == "here it is thanks"
    assert scrubbed(secret) == ""


def test_a_number_is_found_next_to_a_label_or_unspaced_text():
    assert scrubbed("tel:2025550143.") == "tel: ."
    assert scrubbed("电话13800138000谢谢") == "电话 谢谢"


def test_named_secrets_and_private_keys_are_dropped():
    assert scrubbed("my password is hunter22 ok") == "my password is ok"
    assert scrubbed("oops -----BEGIN RSA PRIVATE KEY-----\nabc\ndef") == "oops"


@pytest.mark.parametrize(
    "text",
    [
        "wake up @everyone <@&42> <@300000000000000001> <:owl:300000000000000001>",
        "on 2024-02-01 10:30, or 01.02.2024, from 1914-1918",
        "ping (192.168.100.200) at 1280 1024, pi is 3.14159265358",
        "install linux-image-2.6.15-26-386 and libgstreamer-plugins-base0.10-dev",
        "see https://example.org/questions/123456789/how-to-bake-sourdough-bread",
        "Donaudampfschifffahrtsgesellschaft AbstractSingletonProxyFactoryBean aaaaaaaaaaaaaaaaaaaaaaaaaaaah",
        "it costs 1,250,000 and the password is wrong",
        "1 2 3 4 5 6 7 8 9 10",
    ],
)
def test_ordinary_text_is_untouched(text):
    assert scrubbed(text) == text


def test_commands_are_told_from_speech():
    assert all(is_command(text, "cg>") for text in ("cg>generate", "!play a song", "/me waves", "?rank"))
    assert not any(is_command(text, "!") for text in ("!!!", "/etc/fstab is gone", ";p", "...and then", "$5"))

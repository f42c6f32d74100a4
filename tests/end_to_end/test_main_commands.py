"""The four main commands on real text, through the real process."""

import gzip
import re

from tests.support.standin import BotProcess, StandIn

PNG = b"\x89PNG"


def is_answer(post):
    """Progress comes with no heading and no button."""
    return post.buttons or any("title" in embed for embed in post.message["embeds"])


async def test_four_commands_on_three_corpora(tmp_path, data_folder):
    chat = (data_folder / "chat.train.txt.gz").read_bytes()
    async with (
        StandIn(channels=3, interaction_seconds=60) as discord,
        BotProcess(discord, tmp_path, NLTK_DATA=data_folder / "nltk_data") as bot,
    ):
        await bot.ready()
        news, plays, ubuntu = discord.channels
        await discord.say("!corpus add brown/news", channel=news).reply("Added")
        await discord.slash("corpus add", name="shakespeare", channel=plays).reply("Added")
        await discord.slash("corpus add", file=("chat.txt.gz", chat), channel=ubuntu).reply("Added")

        tokens, topics = {}, {}
        for channel, prompt in [(news, "The President"), (plays, "My lord"), (ubuntu, "sudo apt-get")]:
            where = {"channel": channel, "author": channel}
            generated = await discord.say(f"!generate {prompt} seed=1", **where).reply(is_answer)
            assert re.search(rf"{prompt}\W*\w", generated.text.replace("\\", ""))
            assert generated.request["allowed_mentions"]["parse"] == []
            again = await discord.click(generated, "Again", author=channel).reply(is_answer)
            assert again.text != generated.text

            scored = await discord.slash("perplexity", text=prompt, **where).reply(is_answer)
            assert re.search(r"(?i)perplexity\D*\d", scored.text)

            stats = await discord.say("!stats", **where).reply(is_answer)
            assert next(iter(stats.files.values())).startswith(PNG)
            tokens[channel] = int(re.search(r"Tokens: ([\d,]+)", stats.text)[1].replace(",", ""))
            topics[channel] = (
                await discord.slash("topics", number=10, **where).reply(is_answer)
            ).text.lower()

        assert tokens[news] == 100_554
        assert tokens[ubuntu] >= 0.9 * len(gzip.decompress(chat).split())
        assert [word in topics[news] for word in ("president", "caesar", "sudo")] == [True, False, False]
        assert [word in topics[plays] for word in ("president", "caesar", "sudo")] == [False, True, False]
        assert [word in topics[ubuntu] for word in ("president", "caesar", "sudo")] == [False, False, True]
        assert await bot.stop() == 0
        assert "Traceback" not in bot.log

"""What the bot says on joining a server."""

from bot.commands.families.corpus.show import library_buttons
from bot.commands.reply import Reply

WELCOME = Reply(
    "Each channel gives me text to learn from, and I write, score and explain it. "
    "A moderator can load a first corpus here with a button. Then try `!generate` or `!help`.",
    title="Hello, I am Chattergram",
    buttons=library_buttons(),
)

"""The bot: commands, their front ends and everything that they store."""

"""The commands of whoever hosts the bot. Each module has one click command, called `command`."""

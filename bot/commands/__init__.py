"""The command layer that Discord, the terminal chat and the shell share."""

"""Listeners for Discord events. The client calls `attach(client)` in each module here."""

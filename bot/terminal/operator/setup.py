import os
import secrets
import sys
import textwrap

import click
import dotenv

from bot.discord import account
from bot.store import copies
from bot.store.database import STORE_NAME
from bot.terminal.operator.common import answer, current_settings, say, shared_option
from config.settings import Settings, settings_file
from lm.errors import Refusal

TRIES = 3


@click.command("setup")
def command() -> None:
    """Set the token and the data key, and get the invite link. Run it again to change them."""
    settings = current_settings()
    chosen = {"CHATTERGRAM_DATA_DIR": str(settings.data_dir.resolve())} if shared_option("data") else {}
    _step(
        "1. The token",
        f"Make an application at {account.PORTAL}. On its Bot page, press Reset Token and copy the token.",
    )
    chosen["DISCORD_TOKEN"], found = _ask_token(settings)
    chosen["CHATTERGRAM_DATA_KEY"] = _choose_key(settings)
    chosen["CHATTERGRAM_SLASH_ONLY"] = str(not _wants_prefix_commands(settings, found)).lower()
    chosen["CHATTERGRAM_LEARN_FROM_MESSAGES"] = str(_may_learn(settings)).lower()
    _step("5. A contact", "`/privacy` tells members how to reach you about their data.")
    chosen["CHATTERGRAM_CONTACT"] = _ask(
        "An e-mail address or a Discord name", settings.contact, show_default=True
    )
    _save({name: value for name, value in chosen.items() if os.environ.get(name) != value or not value})
    holder = "CHATTERGRAM_DATA_KEY" if os.environ.get("CHATTERGRAM_DATA_KEY") else settings_file()
    _step("Saved", f"Keep a copy of {holder}: without its data key, neither the store nor a backup opens.")
    for name, value in chosen.items():
        if os.environ.get(name, value) not in (value, ""):
            say(f"{name} is also set in the environment, which overrides the file. Unset it there.")
    application_id = found.application_id if found else account.id_in_token(chosen["DISCORD_TOKEN"])
    link = account.invite_link(application_id) if application_id else None
    say("\nInvite the bot with this link, then start it with `chattergram run`.")
    answer(
        link or "`chattergram doctor` prints the link once Discord can be reached.",
        invite=link,
        settings=settings_file(),
    )


def _step(title: str, text: str) -> None:
    click.secho(f"\n{title}", bold=True, err=True)
    say(textwrap.fill(text, 100, break_long_words=False, break_on_hyphens=False))


def _ask(question: str, default: str | None, *, secret: bool = False, show_default: bool = False) -> str:
    hidden = secret and sys.stdin.isatty()
    shown = show_default and bool(default)
    return click.prompt(question, default or "", hide_input=hidden, show_default=shown, err=True).strip()


def _ask_token(settings: Settings) -> tuple[str, account.Account | None]:
    current = settings.discord_token.get_secret_value() if settings.discord_token else None
    for _ in range(TRIES):
        try:
            question = "Token (hidden; Enter keeps the present one)" if current else "Token (hidden)"
            token = account.bare_token(_ask(question, current, secret=True))
            found = account.look_up(token)
        except account.Unreachable:
            say(
                "Discord cannot be reached, so the token is saved unchecked. "
                "`chattergram doctor` checks it later."
            )
            return token, None
        except Refusal as refusal:
            say(str(refusal))
        else:
            say(f"That is the token of {found.name}.")
            return token, found
    raise Refusal(
        "No token was accepted, and nothing was saved. Run `chattergram setup` again when you have one."
    )


def _choose_key(settings: Settings) -> str:
    """A key that is set is never replaced, and an encrypted store never gets a new one."""
    _step("2. The data key", f"It encrypts the store in {settings.data_dir}, as Discord requires.")
    store, key = settings.data_dir / STORE_NAME, settings.store_key
    if store.exists():
        try:
            with copies.opened(store, key):
                pass
        except Refusal:
            if key:
                raise
            with copies.opened(
                store, key := _ask("The store is already encrypted. Its key (hidden)", None, secret=True)
            ):
                pass
    say("The present key is kept." if key else "A new key was made.")
    return key or secrets.token_hex(32)  # It needs no quotes in any shell or file of variables.


def _wants_prefix_commands(settings: Settings, found: account.Account | None) -> bool:
    switch = "Message Content Intent, under Privileged Gateway Intents on the Bot page"
    _step("3. The intent", f"Slash commands always work. `!` commands need the {switch}.")
    wanted = click.confirm("Use ! commands?", not settings.slash_only, err=True)
    if wanted and found:
        say(
            "The intent is on."
            if found.content_intent
            else "The intent is OFF. Switch it on before you start the bot."
        )
    return wanted


def _may_learn(settings: Settings) -> bool:
    _step(
        "4. Learning from messages",
        "Discord's Developer Policy forbids training models on message content without Discord's express "
        "permission, however small the model. Without it the bot learns from library corpora and from files "
        "given to slash commands, and is complete. With it, "
        "moderators can also let it learn from a channel's chat.",
    )
    return click.confirm("Has Discord given you that permission?", settings.learn_from_messages, err=True)


def _save(values: dict[str, str]) -> None:
    """Other lines of the file stay as they are."""
    path = settings_file()
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.chmod(0o600)
        for name, value in values.items():
            dotenv.set_key(path, name, value, quote_mode="auto")
    except OSError as error:
        raise Refusal(
            f"{path} cannot be written: {error.strerror}. Name another file in CHATTERGRAM_SETTINGS."
        ) from None

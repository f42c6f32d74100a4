"""What is never learned from members' messages: commands, contact details and secrets.

Every pattern starts at the edge of a word and never backtracks far, so scrubbing takes linear time.
"""

import re
import string
from collections import Counter

from bot.store.document import Document

_ADDRESS = re.compile(
    r"(?<![\w+.-])[a-z][\w+.-]{1,15}://[^\s/:@]++:[^\s/@]++@\S++"  # A link with a password in it.
    r"|(?<![\w.%+-])(?:mailto:)?[\w.%+-]++@[\w-]++(?:\.[\w-]++)++",
    re.IGNORECASE,
)
_INVITE = re.compile(
    r"(?<![\w.-])(?:https?://)?(?:[a-z]{1,10}\.)?(?:discord(?:app)?\.com/(?:invite|api/(?:v\d+/)?webhooks)"
    r"|discord\.(?:gg|gift|io|me|li)|dsc\.gg|chat\.whatsapp\.com|t\.me)/\S++",
    re.IGNORECASE,
)
_KNOWN_SECRET = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[\s\S]*+|(?<![\w-])(?:AKIA[A-Z0-9]{16}"
    r"|(?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|npm_|AIza)(?=[\w-]*[\dA-Z])[\w-]{17,}+)"
)
_NAMED_SECRET = re.compile(
    r"((?:password|passwd|secret|token|api[_-]?key)[\"']?(?:=| = |: ?| is )|\bBearer )(?=\S{0,60}?\d)\S{6,}+",
    re.IGNORECASE,
)
_LONG_WORD = re.compile(r"(?<![\w+=.-])[\w+=-][\w+=.-]{23,}+", re.ASCII)
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_CHARACTER_RUNS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_DIGITS = re.compile(
    r"(?<![A-Za-z\d_/=#&@!<+])(?<!\d[.:-])[+(]{0,2}\d(?:[ .()\u00a0-]{0,2}\d){6,18}+(?![A-Za-z\d_/>]|[.:-]\d)"
)
_NOT_A_PHONE = re.compile(
    r"\(?\d{1,3}(\.\d{1,3}){3}(?!\.?\d).*|.*\b\d+\.\d\b.*|\d+\.\d+"  # Network addresses and decimals.
    r"|\d{4}[.-]\d\d[.-]\d\d( .*)?|\d\d?[.-]\d\d?[.-]\d{4}( .*)?|((19|20)\d\d[ -]*)+"  # Dates and years.
    r"|\d{1,2}\.\d{1,2}[ .-].*(?<!\d\d\.\d\d\.\d\d)|(\d )+\d\d?( \d\d?)*"  # Versions and counting.
)
_SHORT_PHONE = re.compile(r"\d{3}-\d{4}|\d\d( \d\d){3}")
_COMMAND = re.compile(r"(?:!!|[!/$?.;%&])[A-Za-z][\w-]++(?:\s|$)")
_GAP = re.compile(r" *\0[\0 ]*")

# Most messages hold nothing to scrub. The kinds of their bytes say so far sooner than the patterns do.
_NOT_DIGITS = bytes(byte for byte in range(256) if chr(byte) not in string.digits)
_WORD_BYTES = bytes(
    ord("a" if chr(byte) in f"{string.ascii_letters}{string.digits}_+=.-" else " ") for byte in range(256)
)


def is_command(text: str, prefix: str) -> bool:
    """For this bot, or in the usual style of another."""
    return bool(_COMMAND.match(text)) or (text.startswith(prefix) and text[len(prefix) :][:1].isalpha())


def cleaned(message: Document, prefix: str, skipped: Counter[str]) -> Document | None:
    """An imported message as if it had been heard. If nothing is left of it, `skipped` counts why."""
    if is_command(message.text, prefix):
        skipped["commands"] += 1
    elif text := scrubbed(message.text):
        return message if text is message.text else message._replace(text=text)
    else:
        skipped["only contact details or secrets"] += 1
    return None


def scrubbed(text: str) -> str:
    """The text without e-mail addresses, phone numbers, invite links and secret-looking tokens."""
    marked, data = text, text.encode(errors="replace")
    digits = len(data.translate(None, _NOT_DIGITS)) if text.isascii() else sum(map(str.isdecimal, text))
    if "@" in text:
        marked = _ADDRESS.sub("\0", marked)
    if "/" in text and "." in text:
        marked = _INVITE.sub("\0", marked)
    if b"a" * 20 in data.translate(_WORD_BYTES) or "PRIVATE KEY" in text:
        marked = _KNOWN_SECRET.sub("\0", marked)
        marked = _LONG_WORD.sub(lambda word: "\0" if _looks_random(word[0]) else word[0], marked)
    if digits and any(map(text.lower().__contains__, ("passw", "secret", "token", "key", "bearer"))):
        marked = _NAMED_SECRET.sub(lambda found: found[1] + "\0", marked)
    if digits >= 7:
        marked = _DIGITS.sub(lambda number: "\0" if _is_phone_or_card(number[0]) else number[0], marked)
    return _GAP.sub(" ", marked).strip() if "\0" in marked else text


def _looks_random(word: str) -> bool:
    """Words and version numbers have long runs of one kind of character; keys change kind all the time."""
    mixed_case = sum(map(str.isupper, word)) >= len(word) / 6 and any(map(str.islower, word))
    parts = word.split(".") if mixed_case else re.split(r"[._+-]", word)
    return bool(_UUID.search(word)) or any(
        len(part) >= 20 and len(_CHARACTER_RUNS.findall(part)) >= len(part) / 3.3 for part in parts
    )


def _is_phone_or_card(number: str) -> bool:
    digits = sum(map(str.isdecimal, number))
    if number.lstrip("(").startswith("+"):
        return True
    if number.isdecimal():
        return 9 <= digits <= 16  # Discord's ids are longer.
    return not _NOT_A_PHONE.fullmatch(number) and (digits >= 9 or bool(_SHORT_PHONE.fullmatch(number)))

"""What is never learned from members' messages: commands, contact details and secrets."""

import re

# Every pattern starts at the edge of a word and never backtracks far, so that scrubbing takes linear time.
_EMAIL = r"(?<![\w.%+-])(?:mailto:)?[\w.%+-]++@[\w-]++(?:\.[\w-]++)++"
_INVITE = (
    r"(?<![\w.-])(?:https?://)?(?:[a-z]{1,10}\.)?(?:discord(?:app)?\.com/(?:invite|api/(?:v\d+/)?webhooks)"
    r"|discord\.(?:gg|gift|io|me|li)|dsc\.gg|chat\.whatsapp\.com|t\.me)/\S++"
)
_KNOWN_SECRET = (
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[\s\S]*+"
    r"|(?<![\w-])(?:(?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|npm_|AIza)(?=[\w-]*\d)[\w-]{16,}+"
    r"|AKIA[A-Z0-9]{16})"
    r"|(?<![\w+.-])[a-z][\w+.-]{1,15}://[^\s/:@]++:[^\s/@]++@\S++"  # A link with a password in it.
)
_ALWAYS = re.compile(f"{_KNOWN_SECRET}|{_EMAIL}|{_INVITE}", re.IGNORECASE)
_NAMED_SECRET = re.compile(
    r"((?:password|passwd|secret|token|api[_-]?key)[\"']?(?:=| = |: ?)|\bBearer )(?=\S{0,60}?\d)\S{6,}+", re.I
)
_LONG_WORD = re.compile(r"(?<![\w+=.-])[\w+=-][\w+=.-]{23,}+", re.ASCII)
_CHARACTER_RUNS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_DIGITS = re.compile(r"(?<![\w/.:=#&@!<+-])[+(]{0,2}\d(?:[ .()\u00a0-]{0,2}\d){6,18}+(?![\w/>]|[.:-]\d)")
_NOT_A_PHONE = re.compile(
    r"\d{1,3}(\.\d{1,3}){3}|\d+\.\d+"  # Network addresses and decimals.
    r"|\d{4}[.-]\d\d[.-]\d\d( .*)?|\d\d?[.-]\d\d?[.-]\d{4}( .*)?|((19|20)\d\d[ -]*)+"  # Dates and years.
    r"|\d{1,2}\.\d{1,2}[ .-].*(?<!\d\d\.\d\d\.\d\d)|(\d )+\d\d?( \d\d?)*"  # Versions and counting.
)
_WORTH_A_LOOK = re.compile(r"[\d@/]|[\w-]{24}")
_COMMAND = re.compile(r"(?:!!|[!/$?.;%&])[A-Za-z][\w-]*+(?:\s|$)")
_GAP = re.compile(r" *\0[\0 ]*")


def is_command(text: str, prefix: str) -> bool:
    """For this bot, or in the usual style of another."""
    return bool(_COMMAND.match(text)) or (text.startswith(prefix) and text[len(prefix) :][:1].isalpha())


def scrubbed(text: str) -> str:
    """The text without e-mail addresses, phone numbers, invite links and secret-looking tokens."""
    if not _WORTH_A_LOOK.search(text):
        return text
    marked = _NAMED_SECRET.sub(lambda found: found[1] + "\0", _ALWAYS.sub("\0", text))
    marked = _LONG_WORD.sub(lambda word: "\0" if _looks_random(word[0]) else word[0], marked)
    marked = _DIGITS.sub(lambda digits: "\0" if _is_phone_or_card(digits[0]) else digits[0], marked)
    return _GAP.sub(" ", marked).strip() if "\0" in marked else text


def _looks_random(word: str) -> bool:
    """Words and version numbers have long runs of one kind of character; keys change kind all the time."""
    return any(
        len(part) >= 20 and len(_CHARACTER_RUNS.findall(part)) >= len(part) / 3.3 and not part.isdigit()
        for part in (word.split(".") if _has_both_cases(word) else re.split(r"[._+-]", word))
    ) or bool(re.search(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", word))


def _has_both_cases(word: str) -> bool:
    return sum(map(str.isupper, word)) >= len(word) / 6 and any(map(str.islower, word))


def _is_phone_or_card(number: str) -> bool:
    digits = sum(map(str.isdigit, number))
    if number.startswith("+"):
        return digits <= 15
    if number.isdigit():
        return 9 <= digits <= 16  # Discord's ids are longer.
    return digits <= 16 and not _NOT_A_PHONE.fullmatch(number) and (digits >= 9 or number[-5] in " -")

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.commands.options import UsageError
from bot.commands.parser import Request, parse


@pytest.mark.parametrize(
    ("line", "typed"),
    [
        ("generate", {}),
        ("generate 3 blind mice", {"prompt": "3 blind mice"}),
        ("generate famous last words: goodbye", {"prompt": "famous last words: goodbye"}),
        ("generate it's a \"trap", {"prompt": "it's a \"trap"}),
        ("GENERATE Order=3 a  b\nc top-k=5", {"order": "3", "prompt": "a  b\nc", "top_k": "5"}),
        ("generate let order=3 stand", {"prompt": "let order=3 stand"}),
        ("generate x=1 e=mc2", {"prompt": "x=1 e=mc2"}),
        ("generate https://example.org/?seed=4", {"prompt": "https://example.org/?seed=4"}),
        ('generate prompt="say ""hi"" seed=1"', {"prompt": 'say "hi" seed=1'}),
        ("generate prompt=“from a phone”", {"prompt": "from a phone"}),
        ("settings chime 0.5 cooldown=9", {"percent": "0.5", "cooldown": "9"}),
    ],
)
def test_lines(line, typed):
    assert parse(line).typed == typed


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("settings", "settings show"),
        ("play Real or fake", "play real-or-fake"),
        ("settings blocked", "settings blocked"),
    ],
)
def test_groups(line, name):
    assert parse(line).command.name == name


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("genrate", "`!generate`"),
        ("gene", "`!generate`"),
        ("zzz", "`!help`"),
        ("settings mtue", "`!settings mute`"),
        ("generate temprature=1 hi", "`temperature`"),
        ("generate hi temp=1", "`temperature`"),
        ("generate order=2 hi order=3", "twice"),
        ("generate order= 3", "no space"),
        ("settings cooldown 5 6", "does not take “6”"),
    ],
)
def test_mistakes_get_a_hint(line, hint):
    with pytest.raises(UsageError) as refused:
        parse(line)
    assert hint in str(refused.value)


AWKWARD = st.lists(st.sampled_from(["seed=1", "temp=2", '"', "“", "”", " ", "\n", "a", "=", "é"]), min_size=1)


@given(AWKWARD.map("".join) | st.text(min_size=1), st.integers(1, 8))
def test_a_written_line_reads_back(prompt, order):
    request = Request.of("generate", {"prompt": prompt, "order": order})
    assert parse(request.line()) == request


@pytest.mark.parametrize(
    ("option", "typed", "value"),
    [
        ("temperature", "0,8", 0.8),
        ("length", "1,000", 1000),
        ("smoothing", "Kneser_Ney", "kneser-ney"),
        ("smoothing", "add-one", "laplace"),
        ("copy_guard", "OFF", False),
    ],
)
def test_values_as_people_type_them(chat, option, typed, value):
    assert parse("generate").command.option(option).convert(typed, chat.caller) == value


@pytest.mark.parametrize(
    "words", ["temperature=nan", "temperature=1,000", "order=9", "order=2.5", "model=gpt"]
)
def test_bad_values_name_the_option(chat, words):
    assert f"{words.split('=')[0]} takes" in chat.refused(f"generate {words}")


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("contest void 12 undo=on my mistake", "`undo=`"),
        ("contest void 12 copied contest=Week 3", 'contest="'),
        ("contest join 00123456 contest=Week 3", "`contest=`"),
        ("contest team Owls Code=ABC please", "`code=`"),
        ("cfd can by=category could", "`by=`"),
        ("contest create hw3 deadline=2027-01-15 17:00", "`deadline=`"),
        ("contest create zone=UTC deadline=2027-01-15 17:00 hw3", 'deadline="2027-01-15 17:00"'),
        ("contest create start=2027-01-15 5pm hw3", 'start="2027-01-15 5pm"'),
        ("contest edit start=2027-01-01 deadline=2027-01-15 17:00", 'deadline="2027-01-15 17:00"'),
    ],
)
def test_an_option_is_never_swallowed_by_a_name(line, hint):
    with pytest.raises(UsageError) as refused:
        parse(line)
    assert hint in str(refused.value)


def test_the_shell_keeps_an_hour_out_of_a_name_too(shell):
    done = shell("contest", "create", "hw3", "--deadline", "2027-01-15", "17:00")
    assert 'deadline="2027-01-15 17:00"' in repr(done)


@pytest.mark.parametrize(
    ("line", "option", "value"),
    [
        ('contest assign <@1> "Night Owls"', "team", "Night Owls"),
        ("contest team “Night Owls”", "name", "Night Owls"),
        ("contest delete 'Week 3'", "contest", "Week 3"),
        ('contest delete " "', "contest", '" "'),
        ('contest create "A" or "B"', "name", '"A" or "B"'),
        ("contest create Lab 10:30 deadline=7d", "name", "Lab 10:30"),
        ('contest join "007"', "student_id", "007"),
        ('contest extend <@1> "2027-01-15 17:00"', "until", "2027-01-15 17:00"),
        ('contest void 1 "typed undo=on"', "reason", "typed undo=on"),
        ("contest void 1 has order=3 in it", "reason", "has order=3 in it"),
        ('corpus add "my notes"', "name", "my notes"),
        ('corpus remove "my notes"', "name", "my notes"),
        ('settings block "red cabbage"', "words", "red cabbage"),
        ('cfd "the king"', "words", '"the king"'),
        ('generate "Hello"', "prompt", '"Hello"'),
        ("perplexity let order=3 stand", "text", "let order=3 stand"),
    ],
)
def test_quotation_marks_are_no_part_of_a_name(chat, line, option, value):
    request = parse(line)
    assert request.command.option(option).convert(request.typed[option], chat.caller) == value


NAMES = st.lists(st.sampled_from(["zone=UTC", "17:00", '"', "'", "“", "”", " ", "a", "="]), min_size=1)


@given(NAMES.map("".join))
def test_a_written_name_reads_back(name):
    request = Request.of("contest create", {"name": name, "deadline": "2027-01-15"})
    assert parse(request.line()) == request

"""The guides' own commands, run in order: in Discord, in a shell and in Python."""

import csv
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import discord
import pytest

from bot.commands.options import Attachment, Integer, Member, Number, Switch
from bot.commands.parser import find
from bot.discord.render import REFUSED_COLOUR
from tests.support.contest import sentences, unzipped
from tests.support.simulated import shown

ROOT = Path(__file__).parents[4]
ESSAYS = "\n".join(line.capitalize() + "." for line in sentences()).encode()


def blocks(guide):
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```$", (ROOT / "docs" / guide).read_text(encoding="utf-8"))


def run(folder, *command, **options):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "PYTHONPATH": str(ROOT)}
    done = subprocess.run(*command, cwd=folder, env=environment, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


async def slash(server, actor, line, folder):
    """A line as Discord shows it. It must be answered with a card, which a refusal is not."""
    command, rest = find(line.removeprefix("/"))
    readers = {
        Attachment: lambda name: (name, (folder / name).read_bytes()),
        Member: lambda name: server.member,
        Integer: int,
        Number: float,
        Switch: lambda typed: typed == "True",
    }
    pairs = re.findall(r"(\w+):(.*?)(?= \w+:|$)", rest)
    options = {name: readers.get(type(command.option(name)), str)(typed) for name, typed in pairs}
    result = await actor.slash(server.channel, command.name, **options)
    assert result.response.embeds, shown(result.response)
    assert result.response.embeds[0].colour.value != REFUSED_COLOUR, shown(result.response)
    assert result.ephemeral == (command.name not in ("leaderboard", "contest show"))
    return result.response


async def test_a_whole_contest_by_the_two_guides(course, server, tmp_path):
    (tmp_path / "essays.txt").write_bytes(ESSAYS)
    create, *staff = [
        line for kind, text in blocks("teachers.md") if kind == "discord" for line in text.splitlines()
    ]
    await slash(server, server.moderator, create, tmp_path)
    for kind, text in blocks("students.md"):
        for line in text.splitlines() if kind == "discord" else []:
            answer = await slash(server, server.member, line, tmp_path)
            if line == "/contest data":
                for name, content in unzipped(await answer.attachments[0].read()).items():
                    (tmp_path / name).write_text(content, encoding="utf-8")
        if kind == "python":
            run(tmp_path, [sys.executable, "-c", text])
        elif kind == "sh" and (shutil.which("lmplz") or "lmplz" not in text):
            run(tmp_path, text, shell=True)
    if shutil.which("lmplz"):
        await slash(server, server.member, "/contest check file:kenlm.arpa.gz", tmp_path)
    for line in staff:
        answer = await slash(server, server.moderator, line, tmp_path)
        if "rescore" in line:
            course.teacher.but(server_id=server.guild.id, channel_id=server.channel.id, route="terminal")(
                "leaderboard"
            )
    (row,) = csv.DictReader((await answer.attachments[0].read()).decode("utf-8-sig").splitlines())
    assert [row[column] for column in ("student_id", "team", "entry", "rank")] == [
        "'00123456",
        "Night Owls",
        "1",
        "1",
    ]
    assert (row["team_entries"], row["contest"], row["predictions_rank"]) == ("4", "graded", "1")


@pytest.mark.skipif(not shutil.which("sh"), reason="The guide's lines are for a POSIX shell")
def test_the_teachers_guide_in_the_shell(tmp_path):
    (tmp_path / "essays.txt").write_bytes(ESSAYS)
    (script,) = [text for kind, text in blocks("teachers.md") if kind == "sh"]
    assert len(re.findall(r"Public score: \d", run(tmp_path, ["sh", "-ec", script]))) == 2
    sheet = (tmp_path / "marks/homework-grades.csv").read_text(encoding="utf-8-sig")
    ranks = {row["name"]: row["rank"] for row in csv.DictReader(sheet.splitlines())}
    assert ranks.keys() == {"ada", "bob"} and "1" in ranks.values()


async def test_a_first_entry_by_direct_message_finds_the_contest_that_the_student_can_see(course, server):
    outsider = server.guild.add_member(server.env.create_user("outsider"))
    hidden = {outsider: discord.PermissionOverwrite(view_channel=False)}
    classroom = server.guild.create_text_channel("class", overwrites=hidden)
    await server.moderator.slash(classroom, "contest create", name="cup", file=("essays.txt", ESSAYS))
    for actor, answer in ((server.member, "Public score"), (outsider, "cannot tell which contest")):
        await actor.send_dm("!submit order=2")
        assert answer in shown(actor.user.dm_channel.last_message)
    assert "no contest" in shown(
        (await outsider.slash(server.channel, "contest data", contest="cup")).response
    )
    elsewhere = await server.member.slash(server.channel, "leaderboard")
    assert elsewhere.ephemeral and "rank 1 of 1" in shown(elsewhere.response)


async def test_buttons_run_as_whoever_presses_them(course, server):
    await server.moderator.slash(server.channel, "contest create", name="cup", file=("essays.txt", ESSAYS))
    await server.member.send(server.channel, "!contest")
    joined = await server.member.click(server.channel.last_message, label="Join")
    assert joined.ephemeral and "You are in, as **member**" in shown(joined.response)
    await server.member.send(server.channel, "!submit order=2")
    assert "direct messages" in server.channel.last_message.content
    assert "Others can see your message" in shown(server.member.user.dm_channel.last_message)
    await server.member.send(server.channel, "!contest grades")
    assert "staff" in shown(server.member.user.dm_channel.last_message)


async def test_closing_goes_by_discords_clock_however_far_off_the_hosts_is(course, server, clock):
    clock.advance(3600)
    await server.moderator.slash(server.channel, "contest create", name="cup", file=("essays.txt", ESSAYS))
    closed = await server.moderator.slash(server.channel, "contest close")
    assert "final scores are out" in shown(closed.response)
    assert "closed at" in shown((await server.member.slash(server.channel, "submit", order=2)).response)

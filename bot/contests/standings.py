"""A contest's boards, public or final."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

from bot.contests import schedule
from bot.contests.entering import best_entry, final_entry
from bot.contests.roster import name_key
from bot.contests.submission import BASELINES
from bot.store.contests import entries, teams
from bot.store.contests.contests import Contest
from bot.store.contests.entries import Entry
from bot.store.contests.teams import Student
from bot.store.database import Db


@dataclass(frozen=True)
class Row:
    name: str
    team_id: int | None  # None for a baseline.
    entry: Entry  # The one that the score is of.
    score: float
    public: float
    rank: int | None = None
    tied: bool = False


class Standings:
    """Use it inside one transaction. Final scores are not even read until they are due."""

    def __init__(self, db: Db, contest: Contest, now: float) -> None:
        self._db = db
        self.contest, self.now = contest, now
        self.stage = schedule.stage(db, contest, now)
        self.is_final = self.stage is schedule.Stage.FINAL
        self.teams = {team.id: team for team in teams.of_contest(db, contest.id)}
        self.members: dict[int, list[Student]] = defaultdict(list)
        for student in teams.students(db, contest.id):
            self.members[student.team_id].append(student)
        self.entries: dict[int | None, list[Entry]] = defaultdict(list)  # By team.
        for entry in entries.of_contest(db, contest.id):
            self.entries[entry.team_id].append(entry)
        self.waiting = len(entries.queued(db, contest.id))

    @property
    def boards(self) -> list[str]:
        kinds = self.contest.rules.kinds
        used = {entry.board for team_id in self.teams for entry in self.entries[team_id] if entry.competes}
        allowed = {"models": kinds != ("predictions",), "predictions": "predictions" in kinds}
        return [board for board, is_allowed in allowed.items() if is_allowed or board in used]

    def team_of(self, member_id: int) -> int | None:
        own = (s.team_id for members in self.members.values() for s in members if s.member_id == member_id)
        return next(own, None)

    @cached_property
    def real_names(self) -> dict[int, str]:
        """Whoever comes later with a name that is taken, a baseline's too, gets a number after it."""
        names, taken = {}, set(map(name_key, BASELINES))
        for team in self.teams.values():
            name = wanted = team.name or next((student.name for student in self.members[team.id]), "?")
            number = 1
            while name_key(name) in taken:
                name = f"{wanted} ({(number := number + 1)})"
            taken.add(name_key(name))
            names[team.id] = name
        return names

    def shown_name(self, team_id: int) -> str:
        return self.teams[team_id].pseudonym if self.contest.rules.pseudonyms else self.real_names[team_id]

    def rows(self, board: str) -> list[Row]:
        """Best first, with the baselines among them."""
        own = [entry for entry in self.entries[None] if entry.board == board]
        rows = [Row(entry.label, None, entry, entry.public, entry.public) for entry in own if entry.public]
        for team_id in self.teams:
            if (best := best_entry(self.entries[team_id], board)) and best.public:
                counted = final_entry(self.entries[team_id], board) if self.is_final else best
                rows.append(Row(self.shown_name(team_id), team_id, counted or best, best.public, best.public))
        if self.is_final:
            return self._final(rows)
        rows.sort(key=_place)
        scores = [row.score for row in rows if row.team_id]
        first = {score: rank for rank, score in reversed(list(enumerate(scores, 1)))}
        return _ranked(rows, [first[score] for score in scores])

    def _final(self, rows: list[Row]) -> list[Row]:
        from bot.contests.losses import Losses, ranks_with_ties

        packed = entries.losses(self._db, [row.entry.id for row in rows], "final")
        losses = {entry_id: Losses.unpack(blob) for entry_id, blob in packed.items()}
        rows = sorted((replace(row, score=losses[row.entry.id].perplexity) for row in rows), key=_place)
        ordered = [losses[row.entry.id] for row in rows if row.team_id]
        return _ranked(rows, ranks_with_ties(ordered, int.from_bytes(self.contest.salt)))

    @cached_property
    def copies(self) -> list[list[Entry]]:
        """Groups of files from different teams that give the same probabilities, however they are packed."""
        alike = defaultdict(list)
        for team_id in self.teams:
            for entry in self.entries[team_id]:
                if entry.behaviour and entry.kind != "recipe":
                    alike[entry.board, entry.behaviour].append(entry)
        groups = [sorted(group) for group in alike.values() if len({entry.team_id for entry in group}) > 1]
        return sorted(groups)


def _place(row: Row) -> tuple[float, int]:
    return row.score, row.entry.id


def _ranked(rows: list[Row], ranks: list[int]) -> list[Row]:
    shared = {rank for index, rank in enumerate(ranks, 1) if rank != index}
    remaining = iter(ranks)
    return [
        replace(row, rank=(rank := next(remaining)), tied=rank in shared) if row.team_id else row
        for row in rows
    ]

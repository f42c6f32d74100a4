"""The audience rule: a channel may use another's corpus only if everyone who can see it can see the other.

The bot has no list of members, so the rule is checked for every set of roles that a member could have.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import product


@dataclass(frozen=True)
class Audience:
    """Who has View Channel, by Discord's rules. Administrators see everything and are left out."""

    server_roles: Collection[int] = ()  # Roles that have it in the server.
    everyone_in_server: bool = True
    everyone_here: bool | None = None  # The channel's overwrites: True allows and False denies.
    roles: Mapping[int, bool] = field(default_factory=dict)
    members: Mapping[int, bool] = field(default_factory=dict)
    age_restricted: bool = False

    def admits(self, role_ids: Collection[int], member_id: int | None = None) -> bool:
        if member_id is not None and member_id in self.members:
            return self.members[member_id]
        if overwrites := [self.roles[role] for role in role_ids if role in self.roles]:
            return any(overwrites)
        if self.everyone_here is not None:
            return self.everyone_here
        return self.everyone_in_server or any(role in self.server_roles for role in role_ids)

    def within(self, other: "Audience") -> bool:
        """Whether nobody can be in this audience without being in the other."""
        if other.age_restricted and not self.age_restricted:
            return False
        # If any set of roles breaks the rule, two do: one that lets in here and one that shuts out there.
        letting_in = [None, *self.server_roles, *(role for role, allowed in self.roles.items() if allowed)]
        shutting_out = [None, *(role for role, allowed in other.roles.items() if not allowed)]
        pairs = [{role for role in pair if role is not None} for pair in product(letting_in, shutting_out)]
        # Members with overwrites of their own: one stands for all who have the same two.
        singled_out = {
            (self.members.get(m), other.members.get(m)): m for m in (*self.members, *other.members)
        }.values()
        return all(
            other.admits(roles, member)
            for member in (None, *singled_out)
            for roles in pairs
            if self.admits(roles, member)
        )

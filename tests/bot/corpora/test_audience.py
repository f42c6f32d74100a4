from itertools import combinations, product

from hypothesis import given, settings
from hypothesis import strategies as st

from bot.corpora.audience import Audience

ROLES, MEMBERS = (1, 2, 3, 4), (8, 9)
ROLE_SETS = [roles for size in range(5) for roles in combinations(ROLES, size)]
overwrites = st.tuples(
    st.none() | st.booleans(),
    st.dictionaries(st.sampled_from(ROLES), st.booleans()),
    st.dictionaries(st.sampled_from(MEMBERS), st.booleans(), max_size=1),
)


@settings(max_examples=400)
@given(st.sets(st.sampled_from(ROLES)), st.booleans(), overwrites, overwrites)
def test_the_rule_agrees_with_trying_every_member(server_roles, everyone, first, second):
    here, there = (Audience(server_roles, everyone, *each) for each in (first, second))
    leaks = any(
        here.admits(roles, member) and not there.admits(roles, member)
        for roles, member in product(ROLE_SETS, (None, *MEMBERS))
    )
    assert here.within(there) == (not leaks)


def test_age_restricted_text_stays_in_age_restricted_channels():
    assert Audience(age_restricted=True).within(Audience())
    assert not Audience().within(Audience(age_restricted=True))

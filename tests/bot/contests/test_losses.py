from collections import Counter

import numpy as np
from scipy import stats

from bot.contests.losses import Losses, is_real_gain, ranks_with_ties

EVENTS = np.full(250, 100.0)


def pairs(gain, count=200):
    """A best entry, and a new one that saves `gain` bits a block on average, under noise of 10."""
    random = np.random.default_rng(0)
    for _ in range(count):
        best = random.normal(700, 80, 250)
        yield Losses(best, EVENTS), Losses(best - random.normal(gain, 10, 250), EVENTS)


def test_a_real_gain_is_a_paired_t_above_one():
    verdicts = [
        (is_real_gain(new, best), stats.ttest_rel(best.bits, new.bits).statistic > 1)
        for best, new in pairs(0.6)
    ]
    assert all(ours == theirs for ours, theirs in verdicts) and 50 < sum(ours for ours, _ in verdicts) < 150


def test_a_sure_gain_too_small_to_show_is_none():
    best = Losses(np.full(250, 700.0), EVENTS)
    assert not is_real_gain(Losses(best.bits - 0.001, EVENTS), best)
    assert ranks_with_ties([Losses(best.bits - 0.001, EVENTS), best], 0) == [1, 1]


def test_the_bootstrap_agrees_with_a_paired_test():
    verdicts = Counter()
    for worse, better in pairs(1.0, 40):
        p = stats.ttest_rel(worse.bits, better.bits, alternative="greater").pvalue
        if not 0.03 < p < 0.07:
            verdicts[p < 0.05, ranks_with_ties([better, worse], 0) == [1, 2]] += 1
    assert verdicts.keys() == {(True, True), (False, False)}

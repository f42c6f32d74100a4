from tests.support.contest import sentences
from tests.support.rush import rush


async def test_a_class_of_300_is_scored_exactly_once_across_a_kill(tmp_path):
    audit = await rush(tmp_path, "\n".join(sentences()).encode(), students=300, seconds=600, spread=1)
    assert (audit.acknowledged, audit.on_board) == (300, 300)
    assert (audit.lost, audit.repeated, audit.late) == (0, 0, 0)
    assert audit.extension > 0

from bot.store import sources, trained


def test_removing_a_source_withdraws_its_model_and_stops_a_late_one(chat, app):
    first, second = chat.add(["one"], "first.txt"), chat.add(["two"], "second.txt")
    with app.store.write() as db:
        assert trained.publish(db, 10, "gru", b"weights", [first])
        sources.detach(db, 10, second.id)
        assert trained.weights(db, trained.latest(db, 10, "gru").id) == b"weights"
        sources.detach(db, 10, first.id)
        assert trained.latest(db, 10, "gru") is None
        assert not trained.publish(db, 10, "gru", b"late", [first])

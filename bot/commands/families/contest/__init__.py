"""`contest`, `submit` and `leaderboard`."""

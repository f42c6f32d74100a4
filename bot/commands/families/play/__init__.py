"""`play`: the games, their buttons and the scores."""

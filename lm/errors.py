"""The one error type for expected failures."""


class Refusal(ValueError):
    """A request that cannot be met. The message, meant for users, names the cause and the remedy."""

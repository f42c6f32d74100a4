"""A character-level gated recurrent network: its cell, trainer, model and starter weights."""

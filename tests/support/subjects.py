"""Small corpora whose topics are known."""

import itertools
import random

BAKING = """Knead the dough until the flour is all taken up.
Let the dough rise while the oven heats.
Good bread needs flour, water, salt and yeast.
Cream the butter with the sugar for the cake.
The yeast makes the bread rise overnight.
Sift the flour before you fold it into the cake.
A hot oven gives the loaf a dark crust.
Brush the pastry with butter and bake it.
I bake bread every Sunday morning.
Too much sugar will burn the crust.
Roll the pastry thin on a little flour.
Take the cake out of the oven to cool.
Shape the dough into a round loaf.
Cold butter keeps the pastry flaky.
Feed the yeast with warm milk and sugar.
She will bake the loaf for forty minutes.
The crust of this bread is wonderful.
Whisk eggs and sugar for a sponge cake.
Sticky dough wants more flour.
Leave the loaf in the oven a little longer.""".splitlines()

SAILING = """Hoist the sail when the wind picks up.
The boat left the harbour on the morning tide.
Drop the anchor and tie the rope to the deck.
A strong wind bent the mast of the boat.
The crew scrubbed the deck before we could sail.
Waves broke over the deck in the storm.
We wait in the harbour for the tide to turn.
Coil the rope at the foot of the mast.
The captain told the crew to raise the anchor.
Trim the sail to catch the wind.
Our boat rode the waves all night.
The storm tore the sail from the mast.
The captain steered the boat into the harbour.
The tide dragged the anchor along the sand.
The crew hauled on the rope together.
Wind and waves grew as the storm came.
The captain paced the deck until dawn.
Every boat in the harbour had a furled sail.
Check the rope on the anchor at low tide.
The crew climbed the mast in a fresh wind.""".splitlines()

BAKING_WORDS = {
    "dough",
    "flour",
    "oven",
    "bread",
    "yeast",
    "butter",
    "sugar",
    "cake",
    "loaf",
    "crust",
    "pastry",
    "bake",
    "rise",
}
SAILING_WORDS = {
    "sail",
    "wind",
    "boat",
    "harbour",
    "tide",
    "anchor",
    "rope",
    "deck",
    "mast",
    "crew",
    "waves",
    "storm",
    "captain",
}

_WORDS = ["".join(parts) for parts in itertools.product("bdfgkpvz", ("lo", "ra", "mu", "ni"), "xqjkz", "aeo")]


def planted(topics, documents, length, seed=0):
    """Shuffled documents that are each nine tenths about one topic, and each topic's 25 words."""
    rng = random.Random(seed)
    words = [_WORDS[25 * topic : 25 * (topic + 1)] for topic in range(topics)]
    texts = []
    for _ in range(documents):
        own = rng.choice(words)
        texts.append(
            " ".join(rng.choice(own if rng.random() < 0.9 else rng.choice(words)) for _ in range(length))
        )
    return texts, [set(each) for each in words]


def subject_of(words):
    """Which of the two subjects all these words belong to, if either."""
    return "baking" if set(words) <= BAKING_WORDS else "sailing" if set(words) <= SAILING_WORDS else None

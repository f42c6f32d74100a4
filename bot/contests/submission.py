"""What a student sends: a recipe or a file."""

import hashlib
import re
import zlib
from typing import Any, NamedTuple

from lm.errors import Refusal

KINDS = {"recipe": "n-gram recipes", "arpa": "ARPA files", "predictions": "predictions"}
BASELINES = {
    "uniform": "",
    "unigram": "order=1 smoothing=mle",
    "add-one bigram": "order=2 smoothing=laplace",
    "Kneser-Ney trigram": "order=3 smoothing=kneser-ney",
}
DEFAULT_ORDER = 3
GZIP = b"\x1f\x8b"
_HEAD_BYTES = 1 << 16
_PREDICTIONS = re.compile(
    rb"^\W*?[\[{]|^(?=.*\bid\b).*\b(word|prob)|^\s*\"?\d+\"?[,;\t]", re.IGNORECASE | re.MULTILINE
)


class Submission(NamedTuple):
    kind: str  # One of KINDS, or "baseline".
    board: str
    label: str  # The recipe, the file's name or the baseline's.
    content: bytes = b""

    @property
    def digest(self) -> str:
        """What `sha256sum` gives for the file, or for the recipe as the receipt spells it."""
        return hashlib.sha256(self.content or self.label.encode()).hexdigest()


def of_recipe(order: int | None, smoothing: str, **parameters: Any) -> Submission:
    """A recipe that is sure to train, in one spelling."""
    from lm.ngram.smoothers import Smoothing

    if smoothing == "backoff":
        raise Refusal(
            "Stupid back-off gives scores that do not sum to 1, so it has no perplexity. "
            "Katz's back-off does: use `smoothing=good-turing`."
        )
    order = order or DEFAULT_ORDER
    Smoothing(smoothing, **parameters).checked(order)
    given = {name: value if name == "lambdas" else [value] for name, value in parameters.items() if value}
    words = [f"{name}={','.join(f'{number:.12g}' for number in value)}" for name, value in given.items()]
    return Submission("recipe", "models", " ".join([f"order={order}", f"smoothing={smoothing}", *words]))


def read_recipe(label: str) -> dict[str, Any]:
    """The arguments of `NgramModel.from_counts`."""
    readers = {"order": int, "smoothing": str, "lambdas": lambda text: tuple(map(float, text.split(",")))}
    pairs = (word.split("=") for word in label.split())
    return {name: readers.get(name, float)(value) for name, value in pairs}  # type: ignore[operator]


def of_file(name: str, content: bytes) -> Submission:
    """The file's first lines say which kind it is."""
    head = content[:_HEAD_BYTES]
    if head.startswith(GZIP):
        try:
            head = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(head, _HEAD_BYTES)
        except zlib.error:
            raise Refusal("The gzip file is damaged. Compress and send it again.") from None
    if head.startswith(b"PK\x03\x04"):
        raise Refusal("That is a zip or a spreadsheet. Send the one text file itself, plain or gzip.")
    head = head.replace(b"\0", b"")  # As UTF-16 has them.
    if re.search(rb"(?m)^\W{0,8}\\data\\", head) or head.startswith(b"mmap lm "):
        return Submission("arpa", "models", name, content)
    if _PREDICTIONS.search(head[:2000]):
        return Submission("predictions", "predictions", name, content)
    raise Refusal(
        "That file is neither an ARPA model, which has a \\data\\ line, nor predictions, which are lines "
        'like {"id": 1, "words": {"the": 0.2}}. The starter script in `!contest data` writes one of each.'
    )

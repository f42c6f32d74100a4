"""Language models: n-grams, a mixture, a character GRU and topics.

Each name is imported on first use, so that `import lm` loads neither NumPy nor Numba.
"""

from lm.errors import Refusal

__all__ = ["Refusal"]

"""The mixture against the Kneser-Ney model in it. Its gate learns on the dev splits."""

from functools import partial

import lm
from benchmarks.report import best_of, heading, read_lines, row

# Each corpus's name, the measure and its target.
CORPORA = [("ptb", "PTB", "perplexity", 108), ("chat", "Chat", "perplexity_known", 68)]
FIT_SECONDS = 60


def main() -> None:
    heading("Mixture")
    lm.MixtureModel.fit(read_lines("ptb.dev.txt.gz"), tokenizer="whitespace").generate()  # Loads the kernels.
    for name, label, measure, target in CORPORA:
        train, dev, test = (read_lines(f"{name}.{part}.txt.gz") for part in ("train", "dev", "test"))
        fit = partial(lm.MixtureModel.fit, train, held_out=dev, tokenizer="whitespace")
        seconds, mixture = best_of(1, fit)
        plain = getattr(mixture.panel.ngrams.evaluate(test), measure)
        scoring, score = best_of(2, partial(mixture.evaluate, test))
        ours, uncached = getattr(score, measure), getattr(fit(caches=False).evaluate(test), measure)
        what = f"{label} test perplexity" + ", known tokens" * measure.endswith("known")
        row(what, f"{ours:.1f}", f"Kneser-Ney {plain:.1f}", f"≤ {target}", ours <= target)
        row(f"{what}, without caches", f"{uncached:.1f}", f"Kneser-Ney {plain:.1f}")
        if name == "ptb":
            row(f"{label}: fitting", f"{seconds:.1f} s", "", f"≤ {FIT_SECONDS} s", seconds <= FIT_SECONDS)
        else:
            row(f"{label}: fitting", f"{seconds:.1f} s")
        row(f"{label}: scoring", f"{score.tokens / scoring / 1e3:,.0f}k tokens/s")
        row(f"{label}: memory", f"{mixture.nbytes / 1e6:.0f} MB")
    seconds, _ = best_of(2, partial(lm.MixtureModel.fit, train[:7400], tokenizer="whitespace"))
    row(f"Fitting on {sum(len(line.split()) for line in train[:7400]):,} tokens of chat", f"{seconds:.2f} s")


if __name__ == "__main__":
    main()

"""The options of `generate`, and the way from them to a model and its text."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from bot.commands.context import Context
from bot.commands.current_topics import topic_corpus
from bot.commands.imitation import member_corpus
from bot.commands.model_options import MODEL_OPTIONS, chosen_model, corpus_for, model_choice
from bot.commands.options import Integer, Member, Number, Prose, String, Switch, UsageError
from bot.corpora import blends, models
from bot.corpora.corpus import ChannelCorpus
from bot.corpora.models import ModelChoice
from lm.errors import Refusal

if TYPE_CHECKING:
    from lm import CopyGuard, Generation, LanguageModel

PROMPT = Prose("prompt", "The words to continue from", "", position="rest", longest=2000)
SAMPLING = (
    Integer("length", "The most tokens to write", low=1, high=2000),
    Number("temperature", "0 is greedy, 1 is the model as it is, more is wilder", low=0, high=10),
    Integer("top_k", "Choose among this many of the likeliest tokens", low=0, high=1_000_000),
    Number("top_p", "Choose among the likeliest tokens that have this much probability", low=0, high=1),
)
SEED = Integer("seed", "The same seed gives the same text", low=0, high=2**32 - 1)
COPY_GUARD = Switch("copy_guard", "Off lets it recite the corpus, except for chat")
DEFAULTABLE = (*SAMPLING, *MODEL_OPTIONS)
STEERING = (
    String("with", "A word or phrase that the text must include", longest=100),
    String("blend", "Corpora to mix, with optional weights: shakespeare:3,brown/news:1", longest=300),
    Integer("topic", "Write about this one of the channel's topics", low=1, high=100),
    Member("as", "Imitate a member who has opted in"),
)
OPTIONS = (PROMPT, *SAMPLING, *STEERING, COPY_GUARD, *MODEL_OPTIONS, SEED)


class Written(NamedTuple):
    generation: Generation
    label: str  # The model and what it learned from.
    normalized: bool  # If false, its steps have scores and not probabilities.


def checked_choice(options: Mapping[str, Any]) -> ModelChoice:
    """The model that the options ask for. It refuses those that would work on no corpus."""
    choice = model_choice(options)
    if len(asked := [name for name in ("blend", "as", "topic") if options.get(name) is not None]) > 1:
        raise UsageError(f"`{asked[0]}` and `{asked[1]}` do not go together. Keep one.")
    if asked and choice.uses_gru:
        raise UsageError(f"`{asked[0]}` does not work with the GRU. Use `model=ngram`.")
    if asked == ["blend"] and choice.model != "ngram":
        raise UsageError(f"`blend` mixes n-gram models. Leave out `model={choice.model}`.")
    if options["top_p"] == 0:
        raise UsageError("`top_p` must be above 0. Try 0.9.")
    models.check_smoothing(choice)
    return choice


def channel_defaults(context: Context, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options with each of the channel's defaults that does not contradict them."""
    stored, filled = context.preferences.defaults, dict(options)
    defaults = {o.name: o.convert(stored[o.name], context.caller) for o in DEFAULTABLE if o.name in stored}
    if options["order"] not in (None, defaults.get("order")):
        defaults.pop("lambdas", None)  # They are the weights of another order.
    for name, value in defaults.items():
        if filled[name] is None:
            with suppress(Refusal):
                checked_choice(filled | {name: value})
                filled[name] = value
    return filled


def write(context: Context, prompt: str, options: Mapping[str, Any], rivals: int = 0) -> Written:
    options = channel_defaults(context, options)
    choice = checked_choice(options)
    voice = _voice(context, choice, options)
    sampling = {option.name: options[option.name] for option in (*SAMPLING, SEED)}
    sampling |= {"copy_guard": _guard(voice, choice, options), "rivals": rivals}
    if options["with"]:
        from lm.steering import sample_with

        generation = sample_with(voice.model, options["with"], prompt, **sampling)
    else:
        generation = voice.model.sample(prompt, **sampling)
    return Written(generation, voice.label, voice.model.normalized)


class _Voice(NamedTuple):
    model: LanguageModel
    label: str
    has_messages: bool
    is_library: bool
    guard: Callable[[], CopyGuard | None]


def _voice(context: Context, choice: ModelChoice, options: Mapping[str, Any]) -> _Voice:
    if options["blend"]:
        blend, has_messages, is_library = blends.blended(
            context.app.corpora, context.caller.channel_id, options["blend"], choice, context.progress
        )
        context.notes.extend(blend.notes)
        label = f"{blend.label} of {blend.learned_from}"
        return _Voice(blend.model, label, has_messages, is_library, lambda: blend.model.copy_guard)
    if options["as"] is not None:
        corpus, label = member_corpus(context, options["as"])
        return _voice_of(chosen_model(context, choice, corpus).model, label, corpus, choice)
    if options["topic"] is not None:
        corpus, about = topic_corpus(context, options["topic"])
        fitted = chosen_model(context, choice, corpus)
        return _voice_of(fitted.model, f"{fitted.label} on {about}", corpus, choice)
    corpus = corpus_for(context, choice)
    fitted = chosen_model(context, choice, corpus)
    label = fitted.description
    if fitted.is_starter_gru and not any(map(models.starter_gru_learned, corpus.sources)):
        return _Voice(fitted.model, label, False, True, lambda: None)  # Its text is not here to compare with.
    return _voice_of(fitted.model, label, corpus, choice)


def _voice_of(model: LanguageModel, label: str, corpus: ChannelCorpus, choice: ModelChoice) -> _Voice:
    is_library = all(source.kind == "library" for source in corpus.sources)
    return _Voice(
        model,
        label,
        corpus.has_messages,
        is_library,
        lambda: model.copy_guard or models.copy_guard(corpus, choice.unit),
    )


def _guard(voice: _Voice, choice: ModelChoice, options: Mapping[str, Any]) -> CopyGuard | bool:
    """On by default, except for the textbook's greedy and MLE text from the library; always on for chat."""
    wanted = options["copy_guard"]
    if wanted is None:
        wanted = not (voice.is_library and (options["temperature"] == 0 or choice.smoothing == "mle"))
    if voice.has_messages and not wanted:
        raise Refusal("The copy guard stays on for members' messages. Leave out `copy_guard`.")
    return (wanted and voice.guard()) or False

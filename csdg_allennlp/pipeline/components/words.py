"""Cutting raw text into words, by the model, the rules and the user's lists."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from csdg_allennlp.doc.sentence import Sentence, Word
from csdg_allennlp.knowledge.dictionary import ListedWords
from csdg_allennlp.pipeline.batch import Batch, Settings
from csdg_allennlp.pipeline.components.names import name_scores
from csdg_allennlp.rules.names import has_middle_dot, parting_dots
from csdg_allennlp.scoring.calibration import sigmoid
from csdg_allennlp.text.segmentation import Span, word_ranges

_SUREST = 1e-12  # the least probability that a mean is taken to have


def find_words(batch: Batch) -> None:
    """Give raw text its words. Without a head for them, each unit is one."""
    for row, sentence in enumerate(batch.sentences):
        if sentence.words:
            continue
        units = batch.readings[0].tokenized[row].unit_spans
        own = _start_logits(batch, row, len(units))
        logits = own.copy()
        _apply_rules(batch, row, units, logits)
        listed = _listed_words(batch.settings, sentence.text, units, logits)
        _add_words(sentence, units, word_ranges((logits > 0).tolist(), listed))
        if listed:
            _add_listed_tags(sentence, batch)
        if batch.settings.is_teaching:
            batch.store(row, "words", _targets(units, own, logits > 0))


def _start_logits(batch: Batch, row: int, unit_count: int) -> np.ndarray:
    """For each unit, the logit that it starts a word."""
    logits = [
        one.tokenized[row].of_units(one.values["words"][row]) for one in batch.having("words")
    ]
    if len(logits) < 2:
        return logits[0] if logits else np.full(unit_count, np.inf)
    mean = sigmoid(np.array(logits)).mean(0).clip(_SUREST, 1 - _SUREST)
    return np.log(mean / (1 - mean))


def _apply_rules(batch: Batch, row: int, units: Sequence[Span], logits: np.ndarray) -> None:
    text, first = batch.sentences[row].text, batch.readings[0]
    batch.spec.word_rules.apply(text, units, logits)
    if "entities" in first.values and has_middle_dot(text):
        tags, scores = name_scores(first, row)
        for dot in parting_dots(text, units, scores, tags):
            logits[dot : dot + 2] = np.inf


def _listed_words(
    settings: Settings, text: str, units: Sequence[Span], logits: np.ndarray
) -> list[Span]:
    if not settings.dictionary.words and not settings.user_names:
        return []
    names = settings.user_names.lookup if settings.user_names else None
    return ListedWords(text, units, logits.tolist(), settings.dictionary, names).matches()


def _add_words(sentence: Sentence, units: Sequence[Span], ranges: Sequence[Span]) -> None:
    text, words = sentence.text, sentence.words
    for number, (first, stop) in enumerate(ranges, 1):
        start, end = units[first][0], units[stop - 1][1]
        words.append(Word(number, text[start:end], start, end))


def _add_listed_tags(sentence: Sentence, batch: Batch) -> None:
    """A dictionary's POS tags count as given, where the model knows them."""
    if known := batch.spec.features.get("pos"):
        for word in sentence.words:
            if known.knows(tag := batch.settings.dictionary.tag_of(word.form)):
                word.pos = tag


def _targets(units: Sequence[Span], logits: np.ndarray, chosen: np.ndarray) -> list[list[Any]]:
    """Each unit's probability of a word start. A rule that overrode the teachers is sure."""
    shares = np.where(chosen == (logits > 0), sigmoid(logits), chosen).round(3).tolist()
    return [[start, share] for (start, _), share in zip(units, shares, strict=True)]

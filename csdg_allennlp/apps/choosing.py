"""Choosing the sentences of a parse that are most worth correcting."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator

from csdg_allennlp.doc.characters import is_punctuation
from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.errors import InputError

# Counted on top of a sentence's words, so that a doubtful scrap of two words does not come first.
_WORDS_OF_OVERHEAD = 10
# A word's doubt counts this much, for each chosen sentence that has the word already.
_REPEAT_SHARE = 0.5
# For each sentence wanted, so many of the most doubtful are held in memory.
_CANDIDATES_FOR_EACH = 30


def most_doubtful(sentences: Iterable[Sentence], count: int) -> list[Sentence]:
    """The sentences that the model is least sure of and that differ from each other, best first."""
    seen: Counter[str] = Counter()
    candidates = heapq.nlargest(
        count * _CANDIDATES_FOR_EACH, _distinct(sentences), key=lambda one: _doubt(one, seen)
    )
    queue = [(-_doubt(one, seen), index) for index, one in enumerate(candidates)]
    chosen: list[Sentence] = []
    # A sentence's doubt only falls, so one that is still first once it is updated is the best.
    while queue and len(chosen) < count:
        _, index = heapq.heappop(queue)
        entry = -_doubt(candidates[index], seen), index
        if queue and entry > queue[0]:
            heapq.heappush(queue, entry)
        else:
            chosen.append(candidates[index])
            seen.update({word.form for word in candidates[index].words})
    return chosen


def _distinct(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    hashes = set()
    for sentence in sentences:
        if sentence.words and (own := hash("".join(sentence.text.split()))) not in hashes:
            hashes.add(own)
            yield sentence


def _doubt(sentence: Sentence, seen: Counter[str]) -> float:
    """The wrong arcs to expect, for each word that must be read."""
    total = 0.0
    for word in sentence.words:
        if not word.heads or word.heads[0].confidence is None:
            cause = "the sentence has no confidences; give the output of csdg parse --output jsonl"
            raise InputError(cause, sentence.source)
        if not is_punctuation(word.form):
            total += (1 - word.heads[0].confidence) * _REPEAT_SHARE ** seen[word.form]
    return total / (len(sentence.words) + _WORDS_OF_OVERHEAD)

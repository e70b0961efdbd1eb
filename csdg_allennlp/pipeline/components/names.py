"""Names: each source proposes spans, and `resolve_names` chooses among them."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import lru_cache

from csdg_allennlp.decoding.names import NameDecoder
from csdg_allennlp.doc.knowledge_tags import TypedSpan, merged_spans, span_tags, tagged_spans
from csdg_allennlp.doc.sentence import Sentence, character_spans, knowledge_spans
from csdg_allennlp.knowledge.user_names import UNTYPED_NAME, is_noun
from csdg_allennlp.pipeline.batch import Batch, NameSource, Reading
from csdg_allennlp.pipeline.scores import Scores
from csdg_allennlp.pipeline.spec import FIRST_TAG
from csdg_allennlp.rules.expressions import expression_spans
from csdg_allennlp.rules.names import whole_names
from csdg_allennlp.text.segmentation import Span

_PROPER_NOUNS = ("NR", "nz", "PROPN")
_decoder_for = lru_cache(maxsize=16)(NameDecoder)


def name_scores(reading: Reading, row: int) -> Scores:
    """One model's scores of BIOES tags for the units of a sentence."""
    logits = reading.tokenized[row].of_units(reading.values["entities"][row])
    return Scores(reading.model.spec.name_tags, logits[:, FIRST_TAG:])


def propose_predicted_names(batch: Batch) -> None:
    """Propose what the entity heads find, and for a teacher, the names that the corpus marks."""
    readings = batch.having("entities")
    for row, sentence in enumerate(batch.sentences if readings else ()):
        units = readings[0].tokenized[row].unit_spans
        others = (_on_units(reading, row, units) for reading in readings[1:])
        scores = Scores.mean([name_scores(readings[0], row), *others])
        spans = _decoder_for(tuple(scores.names))(scores.logits)
        names = [(units[first][0], units[stop - 1][1], kind) for first, stop, kind in spans]
        names, proposed = whole_names(sentence, names), batch.proposals[row]
        if sentence.names is not None:
            proposed[NameSource.CORPUS] = sentence.names
            names = [name for name in names if name[2] not in batch.settings.marked_types]
        elif batch.settings.is_teaching:
            batch.store(row, "entities", scores.entries([[start] for start, _ in units]))
            types = {kind for reading in readings for kind in reading.model.spec.name_types}
            batch.store(row, "name_types", [[kind, 1] for kind in sorted(types)])
        proposed[NameSource.ENTITY_HEAD] = names


def _on_units(reading: Reading, row: int, units: Sequence[Span]) -> Scores:
    """Another model's scores for these units. Its tokenizer may leave a given word whole."""
    own = [start for start, _ in reading.tokenized[row].unit_spans]
    return name_scores(reading, row).at([bisect_right(own, start) - 1 for start, _ in units])


def propose_listed_names(batch: Batch) -> None:
    """Propose the user's own names. One that the model took for no noun is tagged as a noun."""
    if not (user_names := batch.settings.user_names):
        return
    known = batch.spec.features.get("pos")
    noun = next((tag for tag in _PROPER_NOUNS if known and known.knows(tag)), None)
    for row, sentence in enumerate(batch.sentences):
        words, spans = sentence.words, list(user_names.spans(sentence))
        batch.proposals[row][NameSource.USER_LIST] = character_spans(words, spans)
        one_word_names = {stop for first, stop, _ in spans if stop == first + 1}
        for word in batch.model_tagged[row] if noun else ():
            if word.id in one_word_names and not is_noun(word):
                word.pos = noun


def propose_other_types(batch: Batch) -> None:
    """Propose knowledge tags, times and amounts, but only of types that the entity head lacks.

    A teacher leaves them out, or its student would learn to find them in place of the rules.
    """
    own_types = batch.spec.name_types
    if batch.settings.is_teaching or not own_types:
        return
    for sentence, proposed in zip(batch.sentences, batch.proposals, strict=True):
        for source, spans in (
            (NameSource.KNOWLEDGE_TAGS, knowledge_spans(sentence.words)),
            (NameSource.RULES, expression_spans(sentence)),
        ):
            proposed[source] = [span for span in spans if span[2] not in own_types]
        proposed[NameSource.SUMS] = [
            one for one in proposed[NameSource.RULES] if _hides(one, proposed)
        ]


def _hides(span: TypedSpan, proposed: Mapping[NameSource, list[TypedSpan]]) -> bool:
    """Whether it is a sum of money that holds all of each name that it touches, as 伍佰圆 may."""
    start, end, kind = span
    touched = (one for one in proposed[NameSource.ENTITY_HEAD] if one[0] < end and start < one[1])
    return kind == "money" and all(start <= one[0] and one[1] <= end for one in touched)


def resolve_names(batch: Batch) -> None:
    """Give each sentence the proposed names that overlap none of an earlier `NameSource`.

    The user's names also go into the knowledge tags, which are all that a model without an entity
    head has.
    """
    for sentence, proposed in zip(batch.sentences, batch.proposals, strict=True):
        predicted = proposed.get(NameSource.ENTITY_HEAD)
        if (listed := proposed.get(NameSource.USER_LIST)) is not None:
            found = knowledge_spans(sentence.words) if predicted is None else predicted
            listed = proposed[NameSource.USER_LIST] = _with_types(listed, found)
            if predicted is None or any(word.knowledge for word in sentence.words):
                _write_tags(sentence, listed)
        if predicted is not None:
            sentence.names = []
            for source in sorted(proposed):
                if proposed[source]:
                    sentence.names = merged_spans(sentence.names, proposed[source])


def _with_types(listed: Sequence[TypedSpan], found: Sequence[TypedSpan]) -> list[TypedSpan]:
    """A name that its list gives no type keeps the one that the model found."""
    types = {(start, end): kind for start, end, kind in found}
    return [
        (start, end, types.get((start, end), kind) if kind == UNTYPED_NAME else kind)
        for start, end, kind in listed
    ]


def _write_tags(sentence: Sentence, names: Sequence[TypedSpan]) -> None:
    words, own = sentence.words, []
    for start, end, kind in names:
        inside = sentence.words_between(start, end)
        own.append((inside[0].id - 1, inside[-1].id, kind))
    spans = merged_spans(own, tagged_spans([word.knowledge for word in words]))
    for word, tag in zip(words, span_tags(spans, len(words)), strict=True):
        word.knowledge = tag

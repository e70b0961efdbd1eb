"""The rules for negation and modality, in a sentence without an event layer."""

from collections.abc import Mapping

from csdg_allennlp.doc.events import FACT, PERMITTED, POSSIBLE, REQUIRED
from csdg_allennlp.doc.script import simplified
from csdg_allennlp.doc.sentence import Arc, Word
from csdg_allennlp.frames.frame import Frame
from csdg_allennlp.frames.modal_words import (
    ABILITY,
    CANNOT,
    COMPLEMENTS,
    MODAL_WORDS,
    NEGATIVE,
    NOT_NEGATIVE,
)
from csdg_allennlp.frames.phrases import CONJUNCTS, Phrases

_COMPLEMENT_LABELS = ("dCont", "dPat", "Cont", "Pat", "ePurp")
_NOT_YET_LABELS = ("eSupp", "eCond", "ePurp")  # a condition or a purpose
_NEGATORS = ("不", "没")
# A joined verb with one of these is outside the scope of the verb before it. 或 may just join.
_OWN_MARKERS = NEGATIVE.union(_NEGATORS, ["未", "没有"], *MODAL_WORDS.values()) - {"或"}


def set_modality(frames: Mapping[int, Frame], phrases: Phrases) -> None:
    """Give each frame the negation and modality of its own words, and of the verbs over it."""
    for frame in frames.values():
        frame.negated = is_denied(frame.predicate, phrases)
        frame.modality = _own_modality(frame, phrases)
    for frame in frames.values():  # from left to right, as scope runs
        for word, arc in phrases.below[frame.predicate.id]:
            if word.id in frames and arc.label in _COMPLEMENT_LABELS:
                _govern(frame, frames[word.id])
        other = _joined_next(frame.predicate, frames, phrases)
        if other and _OWN_MARKERS.isdisjoint(_markers(other.predicate, phrases)):
            other.negated, other.modality = frame.negated, frame.modality


def is_denied(predicate: Word, phrases: Phrases) -> bool:
    """Whether an odd number of negators apply to it: 不来, 不再来 and 来不了, but not 不能不来."""
    denials = 1 if CANNOT.fullmatch(simplified(predicate.form)) else 0
    for word, arc in phrases.below[predicate.id]:
        label, is_before = arc.label, word.id < predicate.id
        if _is_negator(word, arc) or (is_before and label[0] != "e" and _is_negative(word)):
            denials += 1
        # A negator may hang on an adverb or a modal before the verb, or on its result.
        if label[0] == "m" or label in ("Mann", "Cons"):
            denials += sum(_is_negator(*one) for one in phrases.below[word.id])
    return denials % 2 == 1 and not _asks_whether(predicate, phrases)


def _is_negator(word: Word, arc: Arc) -> bool:
    return arc.label == "mNeg" and simplified(word.form) not in NOT_NEGATIVE


def _is_negative(word: Word) -> bool:
    return simplified(word.form) in NEGATIVE


def _asks_whether(predicate: Word, phrases: Phrases) -> bool:
    """Whether it is in a question such as 去不去 or 能不能去."""
    near = [simplified(w.form) for w in phrases.words[max(predicate.id - 4, 0) : predicate.id + 2]]
    triples = zip(near, near[1:], near[2:], strict=False)
    return any(before == after and between in _NEGATORS for before, between, after in triples)


def _markers(predicate: Word, phrases: Phrases) -> set[str]:
    below = phrases.below[predicate.id]
    return {simplified(word.form) for word, arc in below if arc.label[0] == "m"}


def _own_modality(frame: Frame, phrases: Phrases) -> str:
    markers = _markers(frame.predicate, phrases)
    marked = next((name for name, words in MODAL_WORDS.items() if markers & words), FACT)
    if marked == PERMITTED and frame.negated and markers.isdisjoint(NEGATIVE):
        # Neither says that it need not happen: 不能 says that it fails to, and 不可以 forbids it.
        marked = FACT if markers & ABILITY else REQUIRED
    is_not_yet = any(arc.label in _NOT_YET_LABELS for arc in frame.predicate.heads)
    return POSSIBLE if is_not_yet and marked in (FACT, PERMITTED) else marked


def _govern(verb: Frame, complement: Frame) -> None:
    """拒绝收购 and 不打算收购 both deny 收购, and 不拒绝收购 does not."""
    known = COMPLEMENTS.get(simplified(verb.predicate.form))
    modality = FACT
    if known and complement.predicate.id > verb.predicate.id:
        complement.negated ^= known.is_denied != verb.negated
        modality = (known.under_negation if verb.negated else None) or known.modality
    if modality != FACT:
        complement.modality = modality
    elif complement.modality == FACT:
        complement.modality = verb.modality


def _joined_next(predicate: Word, frames: Mapping[int, Frame], phrases: Phrases) -> Frame | None:
    """The next frame that is coordinated with it, if no comma parts them: 不得转让或者出租."""
    heads = [arc.head for arc in predicate.heads if arc.head and arc.label in CONJUNCTS]
    joined = [
        word.id
        for top in (predicate.id, *heads)
        for word, arc in phrases.below[top]
        if arc.label in CONJUNCTS
    ]
    later = min(
        (own for own in (*joined, *heads) if own > predicate.id and own in frames), default=0
    )
    if not later or phrases.has_pause(predicate, frames[later].predicate):
        return None
    return frames[later]

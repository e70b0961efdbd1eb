"""The event layer's terms: modalities, and the labels of subjects and objects."""

from collections.abc import Iterator
from typing import NamedTuple

from csdg_allennlp.doc.sentence import Arc, Sentence, Word
from csdg_allennlp.errors import InputError

FACT, POSSIBLE, REQUIRED, PERMITTED = MODALITIES = ("fact", "possible", "required", "permitted")
NO_EVENT = "none"
# What an event head chooses among for each word, in the order of its logits.
EVENT_CLASSES = (NO_EVENT, *MODALITIES)

SUBJECTS = ("Agt", "Exp", "Aft", "Poss")
OBJECTS = ("Pat", "Cont", "Prod", "Datv", "Belg", "Clas")
CORE_LABELS = (*SUBJECTS, *OBJECTS)
# The two sides of an event. A role head has one channel for each.
SUBJECT, OBJECT = 0, 1
SIDES = dict.fromkeys(SUBJECTS, SUBJECT) | dict.fromkeys(OBJECTS, OBJECT)


class CoreRole(NamedTuple):
    """A subject or an object of a predicate. Both are word ids."""

    word: int
    predicate: int
    label: str


def core_role(word: int, arc: Arc) -> CoreRole | None:
    """The subject or object that an arc into `word` states, if it states one.

    A clause's `dCont` counts as `Cont`, and a reversed arc such as `rAgt` is turned round.
    """
    label = arc.label
    if label in SIDES:
        return CoreRole(word, arc.head, label)
    if label[1:] in SIDES and label[0] == "d":
        return CoreRole(word, arc.head, label[1:])
    if label[1:] in SIDES and label[0] == "r":
        return CoreRole(arc.head, word, label[1:])
    return None


def is_core_role(word: Word, predicate: Word) -> bool:
    """Whether an arc, stated or understood, makes the word a subject or object of the predicate."""
    for dependent, head in (word, predicate), (predicate, word):
        for arc in (*dependent.heads, *dependent.understood):
            role = core_role(dependent.id, arc) if arc.head == head.id else None
            if role and role.predicate == predicate.id:
                return True
    return False


def core_roles(sentence: Sentence) -> Iterator[CoreRole]:
    """The stated and understood subjects and objects of the predicates in the event layer."""
    predicates = {word.id for word in sentence.words if word.event}
    for word in sentence.words:
        for arc in (*word.heads, *word.understood):
            role = core_role(word.id, arc)
            if role and role.predicate in predicates and role.word not in (0, role.predicate):
                yield role


def check_events(sentence: Sentence, source: str = "") -> None:
    """Refuse an event layer, as read from a file, that has unknown values or contradicts itself."""
    for word in sentence.words:
        if word.event is not None and word.event not in MODALITIES:
            cause = f"the event of word {word.id} must be one of {', '.join(MODALITIES)}"
            raise InputError(f"{cause}, not {word.event!r}", source)
        if word.negated and not word.event:
            raise InputError(f"word {word.id} is negated, but has no event", source)
    for word in sentence.words:
        for arc in word.understood:
            role = f"the understood role of word {word.id}"
            if arc.label not in SIDES:
                cause = f"{role} must be one of {', '.join(CORE_LABELS)}, not {arc.label!r}"
                raise InputError(cause, source)
            is_word = 0 < arc.head <= len(sentence.words) and arc.head != word.id
            if not is_word or not sentence.words[arc.head - 1].event:
                raise InputError(f"{role} needs another word with an event as its head", source)

"""Who did what: a sentence's graph and event layer, seen as frames."""

from csdg_allennlp.doc.events import FACT
from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.frames.frame import Frame, Relation
from csdg_allennlp.frames.modality import set_modality
from csdg_allennlp.frames.phrases import Phrases
from csdg_allennlp.frames.predicates import predicate_links
from csdg_allennlp.frames.shared_roles import share_roles
from csdg_allennlp.frames.stated_roles import FrameBuilder, Link, stated_links


def frames_of(sentence: Sentence) -> list[Frame]:
    """A frame for each predicate, in order. Rules stand in for a missing event layer."""
    phrases = Phrases(sentence)
    builder = FrameBuilder(sentence, phrases)
    links = _marked_links(phrases) if sentence.marks_events else predicate_links(phrases)
    frames = {own: builder.frame(sentence.words[own - 1], links[own]) for own in links}
    for own, frame in frames.items():
        for word, arc in phrases.below[own]:
            if arc.label[0] == "e" and word.id in frames:
                frame.relations.append(Relation(arc.label, frames[word.id], arc.confidence))
    if sentence.marks_events:
        for frame in frames.values():
            frame.modality, frame.negated = frame.predicate.event or FACT, frame.predicate.negated
    else:
        # Heads come before their dependents, so that a subject passes down a chain of verbs.
        for frame in (frames[own] for own in phrases.from_the_root() if own in frames):
            share_roles(frame, frames, phrases, builder.count_roles)
        set_modality(frames, phrases)
    for frame in frames.values():
        frame.roles.sort(key=lambda role: role.start)
    return list(frames.values())


def _marked_links(phrases: Phrases) -> dict[int, list[Link]]:
    """By the id of each predicate of the event layer, its stated and its understood links."""
    links = {word.id: stated_links(word, phrases) for word in phrases.words if word.event}
    for word in phrases.words:
        for arc in word.understood:
            if arc.head in links:
                links[arc.head].append(Link(arc.label, word, arc, bool(word.event), inferred=True))
    return links

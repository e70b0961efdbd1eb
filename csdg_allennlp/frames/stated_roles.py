"""The roles that a sentence gives a predicate: by arcs of its graph, and by understood ones."""

from collections.abc import Iterable
from typing import NamedTuple

from csdg_allennlp.doc.entity_words import word_types
from csdg_allennlp.doc.script import simplified
from csdg_allennlp.doc.sentence import Arc, Sentence, Word
from csdg_allennlp.errors import InputError
from csdg_allennlp.frames.frame import Frame, Role, joint
from csdg_allennlp.frames.phrases import Phrases

MAX_ROLES = 5000  # in one sentence
# The task marks these as modal too, but they link clauses or stress them.
_NOT_MODAL = frozenset(
    "是 就 也 还 却 并 才 又 则 还是 都 仍 正 连 可是 甚至 便 总 总是 真".split()
)


class Link(NamedTuple):
    """What makes `head` the head word of a role."""

    label: str
    head: Word
    arc: Arc
    is_clause: bool = False
    inferred: bool = False


def stated_links(predicate: Word, phrases: Phrases) -> list[Link]:
    """The links to a word's roles in the graph. A reversed arc, as in 他写的书, is turned round."""
    links = []
    for word, arc in phrases.below[predicate.id]:
        label = arc.label
        if label[0].isupper():
            links.append(Link(label, word, arc))
        elif label[0] == "d" and label[1:2].isupper():
            links.append(Link(label[1:], word, arc, is_clause=True))
    for arc in predicate.heads:
        if arc.head and arc.label[0] == "r" and arc.label[1:2].isupper():
            links.append(Link(arc.label[1:], phrases.words[arc.head - 1], arc))
    return links


class FrameBuilder:
    """Turns the links of one sentence's predicates into frames."""

    def __init__(self, sentence: Sentence, phrases: Phrases) -> None:
        self._text, self._phrases, self._source = sentence.text, phrases, sentence.source
        self._roles = 0
        entities = sentence.entities
        self._types = word_types(entities)
        # By id, the words of the name that a word is in. A time may be a range with two roles.
        self._names = {
            word.id: one.words
            for one in entities
            if len(one.words) > 1 and one.type != "time"
            for word in one.words
        }

    def count_roles(self, count: int) -> None:
        """Refuse a sentence with too many roles, as when hundreds of verbs share their subjects."""
        self._roles += count
        if self._roles > MAX_ROLES:
            raise InputError(f"the sentence has over {MAX_ROLES:,} roles", self._source)

    def frame(self, predicate: Word, links: Iterable[Link]) -> Frame:
        """The predicate with its modal words, and a role for each link and each conjunct of one."""
        frame = Frame(predicate)
        for word, arc in self._phrases.below[predicate.id]:
            if arc.label == "mMod" and simplified(word.form) not in _NOT_MODAL:
                frame.modals.append(word)
        for link in links:
            self._add_roles(frame, link)
        return frame

    def _add_roles(self, frame: Frame, link: Link) -> None:
        label, head, arc, is_clause, inferred = link
        phrases, is_reversed = self._phrases, arc.label[0] == "r"
        # 他写的书和信 need not mean that he wrote both, so a reversed arc gives one role.
        is_whole = is_clause or is_reversed or not phrases.below[head.id]
        for word, joining in [(head, None)] if is_whole else phrases.conjuncts(head):
            # The head of 留下的 is 的, which names nothing.
            if word is frame.predicate or (word.form == "的" and is_reversed):
                continue
            if word.id <= phrases.heading or any(role.head is word for role in frame.roles):
                continue
            self.count_roles(1)
            name = self._names.get(word.id, ())
            first, last = phrases.extent(word, frame.predicate, is_clause, name)
            confidence = arc.probability if arc.confidence is None else arc.confidence
            role = Role(
                label,
                self._text[first.start : last.end],
                first.start,
                last.end,
                word,
                None if is_clause else self._types.get(word.id),
                joint(confidence, joining and joining.confidence),
                inferred,
            )
            self._add_once(frame, role)

    def _add_once(self, frame: Frame, role: Role) -> None:
        """The parts of 文化和旅游部 are one role, under the head of the last."""
        name = self._names.get(role.head.id)
        for index, other in enumerate(frame.roles if name else ()):
            start, end = min(role.start, other.start), max(role.end, other.end)
            if self._names.get(other.head.id) is name and not start <= frame.predicate.start < end:
                last = max(role, other, key=lambda one: one.head.id)
                frame.roles[index] = last._replace(text=self._text[start:end], start=start, end=end)
                return
        frame.roles.append(role)

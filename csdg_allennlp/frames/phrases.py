"""A graph's words as phrases."""

import re
from collections import Counter
from collections.abc import Sequence

from csdg_allennlp.doc.characters import is_punctuation
from csdg_allennlp.doc.pos_tags import is_predicate_tag
from csdg_allennlp.doc.script import simplified
from csdg_allennlp.doc.sentence import Arc, Sentence, Word

CONJUNCTS = ("eCoo", "eSelt")
_PAIRS = dict(zip("“‘「『（(《〈【[", "”’」』）)》〉】]", strict=True))
_OPENERS = {closer: opener for opener, closer in _PAIRS.items()}
_LOOSE = ("mPunc", "mConj", "mPars")
# The number of an article or a chapter, set off by a space. No training text has these.
_HEADING = re.compile(
    r"\s*第[0-9０-９零〇一二三四五六七八九十百千]+[编章节条款](之[一二三四五六七八九十]+)?\s+"
)
_LONGEST_HEADING = 20


class Phrases:
    """A sentence's graph, indexed by head, and the phrases that its words head."""

    def __init__(self, sentence: Sentence) -> None:
        self.words = sentence.words
        heading = _HEADING.match(simplified(sentence.text[:_LONGEST_HEADING]))
        # How many of the first words are a heading, and so part of no phrase.
        self.heading = sum(word.end <= heading.end() for word in self.words) if heading else 0
        # For each word id, and 0 for the root, its dependents in order.
        self.below: list[list[tuple[Word, Arc]]] = [[] for _ in range(len(self.words) + 1)]
        for word in self.words:
            for arc in word.heads:
                self.below[arc.head].append((word, arc))

    def from_the_root(self) -> list[int]:
        """The ids of the words that the root leads to, each after one of its heads."""
        order, seen = [0], {0}
        for head in order:
            for word, _ in self.below[head]:
                if word.id not in seen:
                    seen.add(word.id)
                    order.append(word.id)
        return order[1:]

    def has_pause(self, first: Word, second: Word, marks: str = "，,；;：:。") -> bool:
        """Whether one of the marks stands between two words."""
        low, high = sorted((first.id, second.id))
        return any(word.form in marks for word in self.words[low : high - 1])

    def conjuncts(self, head: Word) -> list[tuple[Word, Arc | None]]:
        """The head, and the words coordinated with it, each with the arc that leads to it."""
        found: dict[int, tuple[Word, Arc | None]] = {head.id: (head, None)}
        frontier = [head]
        while frontier:
            for word, arc in self.below[frontier.pop().id]:
                if arc.label in CONJUNCTS and word.id not in found:
                    found[word.id] = word, arc
                    frontier.append(word)
        return list(found.values())

    def extent(
        self, head: Word, predicate: Word, is_clause: bool, name: Sequence[Word] = ()
    ) -> tuple[Word, Word]:
        """The first and last word of the unbroken run under `head` that leaves out `predicate`.

        A noun's phrase stops short of its conjuncts, and of clauses that merely follow it.
        It holds all of the `name` that `head` is in, unless the predicate is in that too.
        """
        if not self.below[head.id] and not name:
            return head, head
        inside = self._under(head, predicate, is_clause)
        first = last = head.id
        while first - 1 in inside or self._is_gap(first - 1, first - 2, inside):
            first -= 1
        while last + 1 in inside or self._is_gap(last + 1, last + 2, inside):
            last += 1
        ids = [*self._trimmed(first, last, head.id, inside, is_clause)]
        if not any(word is predicate for word in name):
            ids += (word.id for word in name if not is_punctuation(word.form))
        return self._with_partners(max(min(ids), min(self.heading + 1, head.id)), max(ids))

    def _under(self, head: Word, predicate: Word, is_clause: bool) -> dict[int, str]:
        """The ids of the words that may be in a role's phrase, each with its arc's label."""
        # A word that another verb has as a place, as in 受损的车里, leaves its 里 to that verb.
        is_borrowed = all(arc.head != predicate.id for arc in head.heads)

        def is_beside(word: Word, label: str) -> bool:
            if label == "mRang":
                return is_borrowed and word.id > head.id and word.pos in ("LC", None)
            if label == "mMod":  # 就连, 尤其是
                return not is_clause and word.id < head.id
            return label == "mPrep" or (label[0] == "e" and label != "eEqu" and not is_clause)

        inside, frontier = {head.id: ""}, [head.id]
        while frontier:
            parent = frontier.pop()
            for word, arc in self.below[parent]:
                is_apart = word is predicate or (parent == head.id and is_beside(word, arc.label))
                if word.id not in inside and not is_apart:
                    inside[word.id] = arc.label
                    frontier.append(word.id)
        return inside

    def _is_gap(self, at: int, beyond: int, inside: dict[int, str]) -> bool:
        """A mark in the midst of a phrase belongs to it, wherever the graph hangs it."""
        return beyond in inside and is_punctuation(self.words[at - 1].form)

    def _trimmed(
        self, first: int, last: int, head: int, labels: dict[int, str], is_clause: bool
    ) -> tuple[int, int]:
        words = self.words

        def is_loose(at: int, *more: str) -> bool:
            return labels.get(at) in (*_LOOSE, *more) or is_punctuation(words[at - 1].form)

        while first < head and is_loose(first, "mAux"):
            first += 1
        # The graph may hang the preposition on a modifier. Before 的 it is the modifier's own.
        if not is_clause and labels.get(first) == "mPrep" and "mAux" not in labels.values():
            first += 1
        # After a verb, 的 makes the phrase what it is: 值得注意的.
        particles = ["mTone"] if is_predicate_tag(words[head - 1].pos) else ["mTone", "mAux"]
        while last > head and is_loose(last, *particles):
            last -= 1
        return first, last

    def _with_partners(self, first: int, last: int) -> tuple[Word, Word]:
        """Quotes and brackets stay where their partners are inside."""
        words = self.words
        forms = Counter(word.form for word in words[first - 1 : last])
        while first > 1 and forms[_PAIRS.get(mark := words[first - 2].form, mark)] > forms[mark]:
            first, forms[mark] = first - 1, forms[mark] + 1
        while (
            last < len(words) and forms[_OPENERS.get(mark := words[last].form, mark)] > forms[mark]
        ):
            last, forms[mark] = last + 1, forms[mark] + 1
        return words[first - 1], words[last - 1]

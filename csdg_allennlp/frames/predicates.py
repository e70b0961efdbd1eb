"""The rule for which words are predicates, in a sentence without an event layer."""

from csdg_allennlp.doc.events import CORE_LABELS
from csdg_allennlp.doc.pos_tags import is_predicate_tag
from csdg_allennlp.frames.phrases import Phrases
from csdg_allennlp.frames.stated_roles import Link, stated_links

# Any word with one of these roles may be a predicate. Nouns have the others as modifiers.
_VERBAL_ROLES = frozenset(CORE_LABELS) - {"Poss", "Belg", "Clas"}
_QUANTITIES = ("M", "CD", "NT")


def predicate_links(phrases: Phrases) -> dict[int, list[Link]]:
    """By the id of each word that the tags and the graph make a predicate, its stated links."""
    has_verbs = any(is_predicate_tag(word.pos) for word in phrases.words)
    found = {}
    for word in phrases.words:
        links = stated_links(word, phrases)
        heads_a_clause = any(arc.label == "Root" or arc.label[0] in "ed" for arc in word.heads)
        if is_predicate_tag(word.pos):
            is_predicate = bool(links) or heads_a_clause
        else:
            # Among tagged verbs, a noun with roles is mostly part of a compound: 垃圾分类.
            is_free = (heads_a_clause and word.pos not in _QUANTITIES) or not has_verbs
            is_predicate = is_free and any(link.label in _VERBAL_ROLES for link in links)
        if is_predicate:
            found[word.id] = links
    return found

"""Arc diagrams as SVG and HTML, with no script and nothing loaded from outside."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from csdg_allennlp.display.layout import MARGIN, Route, lay_out, text_width
from csdg_allennlp.display.tags import chinese_name, meaning
from csdg_allennlp.doc.sentence import Arc, Sentence, Word
from csdg_allennlp.scoring.metrics import arcs_by_span

# A sentence, and the gold one to compare it with.
Subject = tuple[Sentence, Sentence | None]
Drawn = tuple[Word, Arc, str]  # with a key of `_COLOURS`

_LEVEL, _WORD, _SMALL, _CORNER = 24, 18, 11, 7
_INK, _FAINT, _ENTITY = "#1f2937", "#6b7280", "#7c3aed"
_COLOURS = {"tree": "#374151", "extra": "#1d4ed8", "wrong": "#dc2626", "missed": "#047857"}
_DASHES = {"missed": ' stroke-dasharray="5 3"'}
_LEGEND = (("tree", "correct"), ("wrong", "✗ predicted only"), ("missed", "- - gold only"))
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _escape(text: str) -> str:
    return html.escape(_NOT_XML.sub("\ufffd", text))


def _text(x: float, y: float, content: str, size: int, colour: str, more: str = "") -> str:
    style = f'font-size="{size}" fill="{colour}"{more}'
    return f'<text x="{x:.1f}" y="{y}" {style}>{_escape(content)}</text>'


@lru_cache(maxsize=1024)
def _explained(kind: str, term: str) -> str:
    """Opens a group that has the term's meaning as its tooltip."""
    tooltip = "\n".join((term, *meaning(kind, term)))
    return f'<g data-term="{kind}:{_escape(term)}"><title>{_escape(tooltip)}</title>'


def _panels(sentence: Sentence, gold: Sentence | None) -> list[tuple[Sentence, list[Drawn]]]:
    """The sentence with its arcs and those that it misses. Gold with other words goes below."""
    if gold is None:
        ranked = ((word, *one) for word in sentence.words for one in enumerate(word.heads))
        return [(sentence, [(w, arc, "extra" if rank else "tree") for w, rank, arc in ranked])]
    found, expected = (arcs_by_span(side, punctuation=True) for side in (sentence, gold))
    own = [(*found[key], "tree" if key in expected else "wrong") for key in found]
    golden = [(*expected[key], "tree" if key in found else "missed") for key in expected]
    if [word.form for word in sentence.words] != [word.form for word in gold.words]:
        return [(sentence, own), (gold, golden)]
    missed = [one for one in golden if one[2] == "missed"]
    return [(sentence, sorted(own + missed, key=lambda one: one[0].id))]


def _caption(arc: Arc, kind: str) -> str:
    share = arc.probability if arc.confidence is None else arc.confidence
    return f"{'✗ ' if kind == 'wrong' else ''}{arc.label}{'' if share is None else f' {share:.2f}'}"


def _draw_arc(route: Route, floor: int, _: Arc, kind: str) -> str:
    start, end, level = route
    top = floor - _LEVEL * level
    turn = max(-_CORNER, min(_CORNER, (end - start) / 2))
    path = (
        f"M{start:.1f} {floor}V{top + _CORNER}q0 -{_CORNER} {turn:.1f} -{_CORNER}"
        f"H{end - turn:.1f}q{turn:.1f} 0 {turn:.1f} {_CORNER}V{floor - 5}"
        if start != end
        else f"M{end:.1f} {top}V{floor - 5}"
    )
    colour, dashes = _COLOURS[kind], _DASHES.get(kind, "")
    return (
        f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="1.2"{dashes}/>'
        f'<path d="M{end:.1f} {floor + 1}l-3.5 -8h7z" fill="{colour}"/>'
    )


def _draw_label(route: Route, floor: int, arc: Arc, kind: str) -> str:
    x, y, caption = (route.start + route.end) / 2, floor - _LEVEL * route.level, _caption(arc, kind)
    width = text_width(caption, _SMALL) + 4
    return (
        f"{_explained('label', arc.label)}"
        f'<rect x="{x - width / 2:.1f}" y="{y - 7}" width="{width:.1f}" height="14" fill="#fff"/>'
        f"{_text(x, y + 4, caption, _SMALL, _COLOURS[kind])}</g>"
    )


def _draw_sentence(
    sentence: Sentence, arcs: list[Drawn], has_legend: bool, in_chinese: bool
) -> tuple[str, float, int]:
    """SVG elements, with their width and height."""
    entities = [one for one in sentence.entities if one.words]
    widths = [
        max(text_width(word.form, _WORD), text_width(word.pos or "", _SMALL))
        for word in sentence.words
    ]
    names = [chinese_name("entity", one.type) if in_chinese else one.type for one in entities]
    for entity, name in zip(entities, names, strict=True):
        for word in entity.words:
            # A type is centred under its characters, which may be a part of the word.
            share = (min(word.end, entity.end) - max(word.start, entity.start)) / len(word.form)
            needed = text_width(name, _SMALL) / len(entity.words) / share
            widths[word.id - 1] = max(widths[word.id - 1], needed)
    centres, routes, width = lay_out(
        widths,
        [(arc.head, word.id) for word, arc, _ in arcs],
        [text_width(_caption(arc, kind), _SMALL) for _, arc, kind in arcs],
    )
    floor = MARGIN + _LEVEL * max((route.level for route in routes), default=0)
    routed = list(zip(routes, arcs, strict=True))
    parts = [
        f'<g data-arc="{arc.head} {word.id}">{draw(route, floor, arc, kind)}</g>'
        for draw in (_draw_arc, _draw_label)  # labels lie over all the arcs
        for route, (word, arc, kind) in routed
    ]
    for word, x in zip(sentence.words, centres, strict=True):
        parts.append(_text(x, floor + 22, word.form, _WORD, _INK, f' data-word="{word.id}"'))
        if word.pos:
            tag = _text(x, floor + 39, word.pos, _SMALL, _FAINT)
            parts.append(f"{_explained('pos', word.pos)}{tag}</g>")
    for entity, name in zip(entities, names, strict=True):
        ends = (entity.words[0], entity.start), (entity.words[-1], entity.end)
        left, right = (_x_of(w, at, centres[w.id - 1], text_width(w.form, _WORD)) for w, at in ends)
        parts.append(f'<path d="M{left + 1:.1f} {floor + 46}H{right - 1:.1f}" stroke="{_ENTITY}"/>')
        middle = sum(_x_of(w, at, centres[w.id - 1], widths[w.id - 1]) for w, at in ends) / 2
        tag = _text(middle, floor + 59, name, _SMALL, _ENTITY)
        parts.append(f"{_explained('entity', entity.type)}{tag}</g>")
    height = floor + (60 if entities else 40) + MARGIN
    if has_legend:
        for column, (kind, name) in enumerate(_LEGEND):
            parts.append(_text(45 + 105 * column, height + 8, name, _SMALL, _COLOURS[kind]))
        width, height = max(width, 310), height + 20
    return "".join(parts), width, height


def _x_of(word: Word, character: int, centre: float, width: float) -> float:
    """Where a character of a word starts, if the word is spread over this width."""
    return centre + width * ((character - word.start) / len(word.form) - 0.5)


def without_confidence(sentence: Sentence) -> Sentence:
    """A copy whose arcs have no numbers to draw."""
    plain = sentence.copy()
    for word in plain.words:
        word.heads = [Arc(arc.head, arc.label) for arc in word.heads]
    return plain


def draw_svg(subjects: Sequence[Subject], in_chinese: bool = False) -> str:
    """One image, with the sentences one below another. `in_chinese` is for the types of names."""
    groups, width, height = [], 0.0, 0
    panels = ((*one, bool(gold)) for own, gold in subjects for one in _panels(own, gold))
    for panel in panels:
        elements, own_width, own_height = _draw_sentence(*panel, in_chinese)
        groups.append(f'<g transform="translate(0 {height})">{elements}</g>')
        width, height = max(width, own_width), height + own_height
    size = f'width="{width:.0f}" height="{height}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width:.0f} {height}"'
        ' role="img" lang="zh" font-family="system-ui, sans-serif" text-anchor="middle"'
        f' aria-label="{_escape(subjects[0][0].text)}" style="max-width:none">'
        f'<rect {size} fill="#fff"/>{"".join(groups)}</svg>\n'
    )


def draw_figure(sentence: Sentence, gold: Sentence | None = None) -> str:
    """An HTML fragment. A long sentence scrolls, so that its labels keep their size."""
    picture = draw_svg([(sentence, gold)]) if sentence.words else ""
    return (
        f'<figure style="margin:1em 0"><figcaption lang="zh">{_escape(sentence.text)}</figcaption>'
        f'<div style="overflow-x:auto" tabindex="0">{picture}</div></figure>'
    )


def draw_page(subjects: Iterable[Subject]) -> Iterator[str]:
    """The parts of an HTML page with a figure for each sentence."""
    yield '<!doctype html>\n<html lang="zh"><meta charset="utf-8"><title>Dependency graphs</title>'
    yield '<body style="font-family:system-ui,sans-serif;margin:2em">'
    yield from (draw_figure(*subject) for subject in subjects)
    yield "</body></html>\n"

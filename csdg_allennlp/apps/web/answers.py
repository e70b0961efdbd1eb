"""Parsed text as the body of a response."""

import io
import json
from collections.abc import Sequence
from typing import Any

from csdg_allennlp.display.diagram import draw_figure, draw_svg
from csdg_allennlp.display.tags import meaning
from csdg_allennlp.doc.entity_words import entity_word_spans
from csdg_allennlp.doc.sentence import Document, Sentence
from csdg_allennlp.errors import InputError
from csdg_allennlp.frames.tables import TABLES
from csdg_allennlp.jobs.writing import Output

MEDIA_TYPES = {"json": "application/json", "page": "application/json", "html": "text/html"}
MEDIA_TYPES |= dict.fromkeys(TABLES, "text/csv")


def render(output: str, document: Document) -> bytes:
    """The body of the response, in the format that `output` names."""
    if output == "html":
        return "".join(map(draw_figure, document)).encode()
    if output in ("json", "page"):
        record = document.to_json() if output == "json" else _page(document)
        return json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace")
    writer, file = Output(output), io.BytesIO()
    writer.write(writer.pieces(document), file, _refuse)
    return file.getvalue()


def _refuse(message: str) -> None:
    raise InputError(message)


def _page(document: Document) -> dict[str, Any]:
    """All that the page shows and saves, so that its files cannot differ from its screen."""
    sentences = [_shown(sentence) for sentence in document]
    terms = {term for sentence in sentences for term in _terms(sentence)}
    return {
        "sentences": sentences,
        "meanings": {f"{kind}:{term}": meaning(kind, term) for kind, term in terms},
        "files": {name: render(name, document).decode() for name in ("conllu", "json", "roles")},
    }


def _shown(sentence: Sentence) -> dict[str, Any]:
    return sentence.to_json() | {
        "entities": [
            {"type": kind, "words": list(range(first + 1, stop + 1))}
            for first, stop, kind in entity_word_spans(sentence)
        ],
        "frames": [frame.to_json() for frame in sentence.frames],
        "svg": draw_svg([(sentence, None)]),
    }


def _terms(shown: dict[str, Any]) -> Sequence[tuple[str, str]]:
    words, frames = shown["words"], shown["frames"]
    labelled = [
        *(arc for w in words for arc in w["heads"]),
        *(r for f in frames for r in f["roles"]),
    ]
    return [
        *(("pos", word["pos"]) for word in words if word["pos"]),
        *(("entity", entity["type"]) for entity in shown["entities"]),
        *(("label", one["label"]) for one in labelled),
    ]

"""Parsed text as the body of a response."""

import io
import json
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from csdg_allennlp.display.diagram import draw_figure, draw_svg, without_confidence
from csdg_allennlp.display.readable_tables import readable_table
from csdg_allennlp.display.tags import chinese_name, meaning
from csdg_allennlp.doc.sentence import Document, Sentence
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.csv_tables import csv_text
from csdg_allennlp.frames.event_rows import EVENT_COLUMNS, event_rows
from csdg_allennlp.frames.tables import TABLES
from csdg_allennlp.jobs.writing import Output

MEDIA_TYPES = {"json": "application/json", "page": "application/json", "html": "text/html"}
MEDIA_TYPES |= dict.fromkeys(TABLES, "text/csv")


def render(output: str, document: Document, in_chinese: bool = False) -> bytes:
    """The body of the response, in the format that `output` names."""
    if output == "html":
        return "".join(map(draw_figure, document)).encode()
    if output in ("json", "page"):
        record = document.to_json() if output == "json" else _page(document, in_chinese)
        return json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace")
    writer, file = Output(output), io.BytesIO()
    writer.write(writer.pieces(document), file, _refuse)
    return file.getvalue()


def _refuse(message: str) -> None:
    raise InputError(message)


def _page(document: Document, in_chinese: bool) -> dict[str, Any]:
    """All that the page shows and saves, so that its files cannot differ from its screen."""
    document = replace(document, sentences=[one for one in document if _is_visible(one.text)])
    sentences = [_shown(sentence, in_chinese) for sentence in document]
    terms = {term for sentence in sentences for term in _terms(sentence)}
    files = {name: render(name, document).decode() for name in ("conllu", "json")}
    for name in "events", "roles":
        files[name] = csv_text(readable_table(document.sentences, name, in_chinese))
    return {
        "sentences": sentences,
        "meanings": {f"{kind}:{term}": meaning(kind, term) for kind, term in terms},
        "names": {
            f"{k}:{term}": chinese_name(k, term) for k, term in terms if in_chinese and k != "pos"
        },
        "files": files,
    }


def _is_visible(text: str) -> bool:
    return any(unicodedata.category(character) not in ("Cf", "Cc", "Zs") for character in text)


def _shown(sentence: Sentence, in_chinese: bool) -> dict[str, Any]:
    return sentence.to_json() | {
        "entities": [entity.to_json() for entity in sentence.entities],
        "events": [dict(zip(EVENT_COLUMNS, row, strict=True)) for row in event_rows(sentence, 0)],
        "frames": [frame.to_json() for frame in sentence.frames],
        "svg": draw_svg([(sentence, None)], in_chinese),
        "plainSvg": draw_svg([(without_confidence(sentence), None)], in_chinese),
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

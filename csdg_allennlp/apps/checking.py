"""The faults of an annotated file, each with its line."""

from collections.abc import Collection, Iterator

from csdg_allennlp.doc.faults import Fault, graph_faults, near_twin, tree_mismatch
from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.conll import FORMATS, blocks, line_of_word, parse_block
from csdg_allennlp.formats.format import Source, attempt
from csdg_allennlp.formats.reading import parsed_format


def file_faults(source: Source, labels: Collection[str]) -> Iterator[InputError]:
    """Records that cannot be read, labels other than these, and faulty graphs."""
    kind = parsed_format(source)
    assert kind.read_marked
    records = (
        ((attempt(parse_block, block), block) for block in blocks(source.lines))
        if kind in FORMATS
        else ((record, None) for record in kind.read_marked(source))
    )
    for record, block in records:
        if isinstance(record, InputError):
            yield record
            continue
        for word, cause in sorted(_faults(record, labels)):
            yield InputError(cause, line_of_word(block, word).source if block else record.source)


def _faults(sentence: Sentence, labels: Collection[str]) -> Iterator[Fault]:
    for number, cause in graph_faults(sentence):
        yield Fault(number, f"the sentence has {cause}")
    for word in sentence.words if sentence.has_arcs else ():
        causes = [tree_mismatch(word), None if word.heads else "no head"]
        for arc in word.heads:
            if arc.label not in labels:
                twin = near_twin(arc.label, sorted(labels))
                causes.append(f"unknown label {arc.label}{f', like {twin}' if twin else ''}")
        yield from (Fault(word.id, f"word {word.id}: {cause}") for cause in causes if cause)

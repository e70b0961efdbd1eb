"""The user's corpora: read, held out, filled in by the starting model, and scored."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from csdg_allennlp.doc.sentence import Sentence, marked_types
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.format import Record
from csdg_allennlp.formats.outputs import open_output
from csdg_allennlp.formats.reading import corpus_records
from csdg_allennlp.formats.soft_targets import format_targets
from csdg_allennlp.jobs.reporting import log
from csdg_allennlp.pipeline.graph_engine import GraphEngine
from csdg_allennlp.pipeline.parser import Parser
from csdg_allennlp.pipeline.teachers import teachers
from csdg_allennlp.scoring import metrics as scoring

_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.1, 500


@dataclass
class Corpus:
    """The sentences of one file, and the types of names that it marks."""

    sentences: list[Sentence]
    entity_types: frozenset[str]

    @classmethod
    def read(cls, path: str, encoding: str | None, kind: str | None) -> "Corpus":
        """Malformed sentences are named and left out, unless they are the rule."""
        records = list(corpus_records(path, encoding, kind))
        errors = [record for record in records if isinstance(record, InputError)]
        if 2 * len(errors) > len(records):
            raise errors[0]
        sentences = list(_reporting(records))
        if not sentences:
            raise InputError("the file holds no sentences", path)
        return cls(sentences, marked_types(sentences))

    def hold_out(self) -> "Corpus":
        """Move some sentences, with any repeats of their text, to a new corpus."""
        texts = list(dict.fromkeys(sentence.text for sentence in self.sentences))
        if len(texts) < 2:
            raise InputError(
                "too few sentences to hold some out; give --dev", self.sentences[0].source
            )
        count = min(max(round(_HELD_OUT_SHARE * len(texts)), 1), _MOST_HELD_OUT)
        chosen = set(random.Random(0).sample(texts, count))
        held = [sentence for sentence in self.sentences if sentence.text in chosen]
        self.sentences = [sentence for sentence in self.sentences if sentence.text not in chosen]
        return Corpus(held, marked_types(held))

    def taught_by(self, engine: GraphEngine) -> "Corpus":
        """A copy with the model's answers for the tasks that it lacks, so that none is lost."""
        if not engine.steps.model.spec.segments:
            return self
        parser = teachers([engine], self.entity_types)
        sentences = list(_reporting(parser.parse_records(one.copy() for one in self.sentences)))
        return Corpus(sentences, marked_types(sentences))

    def write(self, path: Path) -> str:
        """Store the sentences with their soft targets, and return the file's full path."""
        with open_output(path) as stream:
            stream.writelines(map(format_targets, self.sentences))
        return str(path.resolve())


def _reporting(records: Iterable[Record]) -> Iterator[Sentence]:
    for record in records:
        if isinstance(record, Sentence):
            yield record
        else:
            log(f"left out {record}")


def scores(engine: GraphEngine, corpora: Sequence[Corpus]) -> dict[str, float]:
    """The metrics of validation, over the sentences that the model accepts."""
    parser, counts = Parser(engine), scoring.Counts()
    for corpus in corpora:
        gold = corpus.sentences
        given = parser.parse_records(sentence.copy() for sentence in gold)
        raw = parser.parse_records(Sentence(sentence.text) for sentence in gold)
        for sentence, from_words, from_text in zip(gold, given, raw, strict=True):
            if isinstance(from_words, Sentence):
                own = from_text if isinstance(from_text, Sentence) else None
                counts.update(scoring.layer_counts(sentence, from_words, own, corpus.entity_types))
    return scoring.layer_metrics(counts)

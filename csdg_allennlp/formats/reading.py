"""Opening a file in whichever format it has: as input to parse, as a parse, or as a corpus."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from csdg_allennlp.doc.fields import repeated_fields
from csdg_allennlp.doc.sentence import MAX_WORDS, Sentence
from csdg_allennlp.errors import InputError
from csdg_allennlp.formats.conll import is_damaged_conll
from csdg_allennlp.formats.dates import date_of
from csdg_allennlp.formats.format import Format, Record, Source, attempt, valid_sentences
from csdg_allennlp.formats.lines import Line, StrPath
from csdg_allennlp.formats.plain_text import refuse_markup
from csdg_allennlp.formats.provenance import origin_of
from csdg_allennlp.formats.registry import (
    CORPUS_FORMATS,
    INPUT_FORMATS,
    SENTENCE_FORMATS,
    format_of,
)
from csdg_allennlp.formats.word_lines import refuse_plain_text


@dataclass(frozen=True)
class Input:
    """How to read the files that are to be parsed. `kind` names their format, if it is given."""

    kind: str | None = None
    encoding: str | None = None
    text_field: str | None = None
    join_lines: bool = False
    quoting: str | None = None
    # The records' fields to carry, or None for all.
    fields: tuple[str, ...] | None = None
    date_field: str | None = None

    def file_records(self, path: str, name: str | None = None) -> Iterator[Record]:
        """A file that cannot be read is one more bad record. `name` is what records call it."""
        try:
            yield from self._records(Source.open(path, self.encoding, name))
        except InputError as error:
            error.is_whole_file = True
            yield error

    def records(self, lines: Iterable[Line]) -> Iterator[Record]:
        """The records of lines that come from no file."""
        return self._records(Source(iter(lines)))

    def _records(self, source: Source) -> Iterator[Record]:
        source.text_field, source.join_lines = self.text_field, self.join_lines
        source.quoting = self.quoting
        found = INPUT_FORMATS[self.kind] if self.kind else format_of(source, INPUT_FORMATS.values())
        read = (found or INPUT_FORMATS["text"]).read
        assert read
        if not self.kind and not found:
            refuse_markup(source)
        for number, record in enumerate(read(source)):
            if isinstance(record, Sentence) and record.origin is None:
                record.origin = origin_of(record.source)
            if self.date_field and isinstance(record, Sentence) and record.text.strip():
                record = attempt(partial(_dated, field=self.date_field), record)
            if self.fields is not None:
                _keep_fields(record, self.fields, is_first=not number)
            yield record


def _dated(sentence: Sentence, field: str) -> Sentence:
    fields = sentence.meta or {}
    if field not in fields:
        others = ", ".join(fields) or "only its text"
        raise InputError(f"the record has no field {field!r}; it has: {others}", sentence.source)
    sentence.reference_date = date_of(fields[field], sentence.source)
    return sentence


def _keep_fields(record: Record, names: Sequence[str], is_first: bool) -> None:
    own = record.meta or {}
    if is_first and isinstance(record, Sentence) and names and own.keys().isdisjoint(names):
        cause = f"the record has none of --fields; it has: {', '.join(own) or 'only its text'}"
        raise InputError(cause, record.source)
    record.meta = {name: own[name] for name in names if name in own} or None
    if isinstance(record, Sentence) and record.repeated_meta is not None:
        record.repeated_meta = repeated_fields(record.meta)


def parsed_format(source: Source) -> Format:
    """The format of a parsed or gold file. One of no format goes to CoNLL, for a message."""
    readable = (one for one in SENTENCE_FORMATS.values() if one.read_marked)
    return format_of(source, readable) or SENTENCE_FORMATS["conll"]


def read_sentences(
    path: StrPath | None,
    encoding: str | None = None,
    name: str | None = None,
    on_invalid: Callable[[InputError], None] | None = None,
) -> Iterator[Sentence]:
    """The sentences of a parsed or gold file. A bad record raises, or goes to `on_invalid`."""
    yield from parsed_sentences(Source.open(path, encoding, name), on_invalid)


def parsed_sentences(
    source: Source, on_invalid: Callable[[InputError], None] | None = None
) -> Iterator[Sentence]:
    """As `read_sentences`, from a source that is open."""
    read = parsed_format(source).read_marked
    assert read
    return valid_sentences(map(_with_words, read(source)), on_invalid)


def _with_words(record: Record) -> Record:
    if isinstance(record, Sentence) and record.text.strip() and not record.words:
        return InputError('the record has no "words"; parse it first', record.source)
    return record


def corpus_records(
    path: StrPath | None,
    encoding: str | None = None,
    kind: str | None = None,
    name: str | None = None,
) -> Iterator[Record]:
    """The records of a training corpus, which may mark any layers. `kind` names its format."""
    if kind not in (None, *CORPUS_FORMATS):
        raise InputError(f"a corpus format is one of {', '.join(CORPUS_FORMATS)}, not {kind!r}")
    source = Source.open(path, encoding, name)
    if not source.sample(1):
        return
    read = (CORPUS_FORMATS[kind] if kind else _corpus_format(source)).read_marked
    assert read
    for record in read(source):
        if isinstance(record, InputError) or record.words or record.text.strip():
            yield attempt(_learnable, record)


def _corpus_format(source: Source) -> Format:
    if found := format_of(source, CORPUS_FORMATS.values()):
        return found
    if is_damaged_conll(source):
        return CORPUS_FORMATS["conll"]  # its reader will name the fault
    refuse_plain_text(source)
    return CORPUS_FORMATS["words"]


def _learnable(record: Record) -> Record:
    if isinstance(record, Sentence):
        record.check_length()
        if not record.words and record.names is None:
            raise InputError('the record has no "words" or "entities"', record.source)
        if not record.words and len(record.text) > MAX_WORDS:
            cause = f"the text has over {MAX_WORDS:,} characters; split it into sentences"
            raise InputError(cause, record.source)
    return record

from collections import Counter

import pytest
from allennlp.data import Vocabulary
from hypothesis import given
from hypothesis import strategies as st

from csdg_allennlp import InputError
from csdg_allennlp.formats.reading import corpus_records
from csdg_allennlp.plugin.dataset_readers.indexers import WordPieceIndexer
from csdg_allennlp.plugin.dataset_readers.semeval_graph import SemevalGraphReader
from csdg_allennlp.plugin.training import loader

NAMES = [(0, 2, "human"), (3, 5, "place")]
JSON = '{"text": "小安去北京", "entities": [{"start": 3, "end": 5, "type": "处所"}, %s]}'


def read(content, folder):
    (folder / "f").write_text(content)
    return list(corpus_records(folder / "f"))


def column(text):
    return text.replace(",", "\n") + "\n"


@pytest.mark.parametrize(
    ("content", "words", "names"),
    [
        ("小安 去\u3000北京\n\n", "小安 去 北京", None),
        ("小安/NR  去/VV 北京/NR", "小安 去 北京", None),
        (column("小 B,安 E,去 S,北 B,京 E"), "小安 去 北京", None),
        (column("小\tB,安\tI,去\tB,北\tB,京\tI"), "小安 去 北京", None),
        (column("小 B-human,安 I-human,去 O,北 B-place,京 I-place"), "", NAMES),
        (column("小 B_human,安 E_human,去 O,北 M_place,京 E_place"), "", NAMES),
        (column("小安 S-human,去 O,北京 B-place"), "小安 去 北京", NAMES),
        (JSON % '{"start": 0, "end": 2, "type": "human"}', "", NAMES),
    ],
)
def test_each_format_gives_the_layers_that_it_marks(content, words, names, tmp_path):
    (sentence,) = read(content, tmp_path)
    assert (sentence.text, sentence.names) == ("小安去北京", names)
    assert [word.form for word in sentence.words] == words.split()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (column("小 B-human,安 X-human,去 O"), ":2: expected a character or word, then a BIO"),
        (column("小 B-human,安 I,去 O"), ":2: only some tags have a type"),
        ("小;B-human\n安;I-human", ":1: expected a character or word, then a BIO"),
        (column("小 B-human x,安 I-human x"), ":1: expected a character or word, then a BIO"),
        (column("猫 NN,睡 VV"), ":1: expected a character or word, then a BIO"),
        ("猫/NN 睡/VV 了", ":1: '了' is not word/TAG"),
        ("小猫在院子里睡着了。\n小狗在公园里跑来跑去。", ":1: this is plain text"),
        ('{"text": "猫"}', ':1: the record has no "words" or "entities"'),
        (JSON % '{"start": 2, "end": 4, "type": "x"}', ":1: the entities at 2 and 3 overlap"),
        (
            JSON % '{"start": "0", "end": 2}',
            ":1: an entity's start must be a whole number, not '0'",
        ),
        (JSON % '{"start": 0, "end": 1.5}', ":1: an entity's end must be a whole number, not 1.5"),
        (JSON % '{"start": 5, "end": 6, "type": "x"}', ":1: the entity from 5 to 6 is not inside"),
        (JSON % '{"start": 0, "end": 1, "type": "x", "text": "小安"}', "ends are exclusive"),
        ('{"words": ["猫"], "soft": {"version": 1, "pos": [[2, "NN", 1]]}}', "do not fit"),
        ('{"words": ["猫"], "soft": {"version": 3}}', "not of format 1 or 2"),
    ],
)
def test_faults_are_named(content, message, tmp_path):
    with pytest.raises(InputError, match=message):
        raise read(content, tmp_path)[0]


CHUNKS = st.lists(st.tuples(st.text("猫狗a1。", min_size=1, max_size=3), st.sampled_from("xy ")))


@given(CHUNKS, st.booleans(), st.sampled_from([" ", "\t", "  "]), st.sampled_from(["\n", "\r\n"]))
def test_tagged_characters_read_back(tmp_path_factory, chunks, is_bmes, gap, end):
    text, names, lines = "", [], []
    for part, kind in [("猫", "x"), *chunks]:
        prefixes = "B" + "I" * (len(part) - 1)
        if is_bmes:
            prefixes = "S" if len(part) == 1 else "B" + "M" * (len(part) - 2) + "E"
        tags = [f"{prefix}-{kind}" if kind != " " else "O" for prefix in prefixes]
        lines += [f"{character}{gap}{tag}{end}" for character, tag in zip(part, tags, strict=True)]
        names += [(len(text), len(text + part), kind)] if kind != " " else []
        text += part
    found = read(f"{end}{end}".join(["".join(lines)] * 2), tmp_path_factory.getbasetemp())
    assert [(one.text, one.names) for one in found] == [(text, names)] * 2


@pytest.mark.parametrize("stream", [False, True])
def test_corpora_mix_by_weight(stream, monkeypatch):
    monkeypatch.setattr(loader, "_STREAMED_AT_ONCE", 3)
    reader = SemevalGraphReader(token_indexers={"t": WordPieceIndexer("fixtures/tiny_transformer")})
    paths = [
        "fixtures/dev.conll",
        {"path": "fixtures/words.txt", "weight": 3, "stream": stream},
        {"path": "fixtures/names.jsonl", "weight": 0.5, "stream": stream},
    ]
    batches = loader.TokenBatchLoader(reader, paths, batch_size=1, shuffle=True)
    batches.index_with(Vocabulary.from_instances(batches.iter_instances()))
    seen = Counter(batch["sentences"][0].source for _ in range(2) for batch in batches)
    times = Counter((source.split(":")[0], count) for source, count in seen.items())
    assert len(batches) == 5 + 12 + 4
    assert times == {(paths[0], 2): 5, (paths[1]["path"], 6): 4, (paths[2]["path"], 1): 8}
    with pytest.raises(InputError, match="needs the token_batches loader"):
        list(reader.read(paths))


def test_offsets_may_be_written_as_pandas_does(tmp_path):
    (sentence,) = read(JSON % '{"start": 0.0, "end": 2.0, "type": "human"}', tmp_path)
    assert sentence.names == NAMES and sentence.entities[0].text == "小安"

"""The peers' timed jobs, for `probes` to run. All but spaCy have random weights."""

import tempfile
from functools import partial

from benchmarks.harness import lines_of, seconds
from csdg_allennlp.formats.reading import read_sentences
from csdg_allennlp.text.batching import chunks

# A peer runs at each of these batch sizes, and its faster time counts.
_BATCH_TOKENS, _BATCH_SENTENCES = (500, 2000), (8, 32)
_WORDS_PER_CHARACTER = 0.6
SPACY_MODEL = "zh_core_web_sm"


def _words(path: str) -> list[list[str]]:
    return [[word.form for word in sentence.words] for sentence in read_sentences(path)]


def supar(transformer: str, train: str, test: str) -> float:
    from supar import BiaffineSemanticDependencyParser

    options = {"encoder": "bert", "bert": transformer, "feat": [], "embed": None, "build": True}
    with tempfile.TemporaryDirectory() as folder:
        parser = BiaffineSemanticDependencyParser.build(f"{folder}/supar", train=train, **options)
    words = _words(test)
    parser.predict(words[:1], buckets=1, verbose=False)
    predict = partial(parser.predict, words, buckets=32, verbose=False)
    return min(seconds(partial(predict, batch_size=size)) for size in _BATCH_TOKENS)


def hanlp(transformer: str, train: str, test: str) -> float:
    from hanlp.common.dataset import SortingSamplerBuilder
    from hanlp.components.parsers.biaffine.biaffine_sdp import BiaffineSemanticDependencyParser

    class Untrained(BiaffineSemanticDependencyParser):
        def execute_training_loop(self, **kwargs: object) -> None:
            """Weights of the right shape will do for timing."""

    parser, words, times = Untrained(), _words(test), []
    sampler = SortingSamplerBuilder(batch_size=32)
    with tempfile.TemporaryDirectory() as folder:
        parser.fit(train, train, folder, transformer=transformer, sampler_builder=sampler, epochs=1)
    parser.model.eval()
    parser(words[:1])
    for size in _BATCH_TOKENS:
        parser.config.sampler_builder = SortingSamplerBuilder(batch_max_tokens=size)
        times.append(seconds(partial(parser, words)))
    return min(times)


def write_small_transformer(tokenizer: str, folder: str) -> float:
    from transformers import AutoTokenizer, ElectraConfig, ElectraModel

    pieces = AutoTokenizer.from_pretrained(tokenizer)
    pieces.save_pretrained(folder)
    ElectraModel(ElectraConfig(vocab_size=len(pieces))).save_pretrained(folder)  # small by default
    return 0


def _ltp_config(layers: int, pieces: int) -> dict:
    """LTP's own numbers of labels, and its heads' default widths."""

    def part(name: str, **arguments: object) -> dict:
        return {"_ltp_target_": f"ltp_core.models.{name}", **arguments}

    names = [f"{prefix}-{kind}" for prefix in "BIES" for kind in ("Nh", "Ni", "Ns")]
    vocabs = {"cws": ["I-W", "B-W"], "ner": ["O", *names]}
    vocabs |= {task: list(map(str, range(count))) for task, count in (("pos", 27), ("sdp", 56))}
    readers = {"cws": "TokenOnly", "pos": "WordsOnly", "ner": "WordsOnly", "sdp": "WordsWithHead"}
    heads = dict.fromkeys(readers, "token.MLPTokenClassifier") | {"sdp": "graph.BiaffineClassifier"}
    electra = {"model_type": "electra", "num_hidden_layers": layers, "vocab_size": pieces}
    model = part(
        "ltp_model.LTPModule",
        backbone=part("utils.transformer.load_transformers", config=electra),
        processor={task: part(f"processor.{name}") for task, name in readers.items()},
        heads={
            task: part(f"components.{name}", input_size=256, num_labels=len(vocabs[task]))
            for task, name in heads.items()
        },
    )
    return {"model": model, "vocabs": vocabs}


def ltp(tokenizer: str, layers: str, path: str) -> float:
    """Words, tags, names and graphs from raw text, biased to give as many as real text has."""
    import torch
    from ltp.nerual import LTP
    from transformers import AutoTokenizer

    pieces, lines = AutoTokenizer.from_pretrained(tokenizer), sorted(lines_of(path), key=len)
    parser = LTP(_ltp_config(int(layers), len(pieces)), pieces)
    heads = parser.model.task_heads
    with torch.no_grad():
        sample = pieces(lines[len(lines) // 2])["input_ids"]
        logits = heads["cws"](parser.model.backbone(torch.tensor([sample]))[0]).logits[0]
        heads["cws"].classifier[0].bias[1] += (logits[:, 0] - logits[:, 1]).quantile(
            _WORDS_PER_CHARACTER
        )
        heads["ner"].classifier[0].bias[0] += 2
        heads["sdp"].arc_atten.weight.zero_()  # no arcs beyond the tree's

    def job(size: int, texts: list[str]) -> None:
        for batch in chunks(texts, size):
            parser.pipeline(batch, tasks=["cws", "pos", "ner", "sdpg"])

    job(1, lines[-1:])
    return min(seconds(partial(job, size, lines)) for size in _BATCH_SENTENCES)


def spacy_model(path: str) -> float:
    """Words, tags, names and a syntactic tree, in two processes."""
    import spacy

    nlp, lines = spacy.load(SPACY_MODEL), lines_of(path)
    nlp("猫")

    def job(size: int) -> int:
        return sum(map(len, nlp.pipe(lines, n_process=2, batch_size=size)))

    return min(seconds(partial(job, size)) for size in (64, 256))

"""Filling in the POS and knowledge tags that words lack."""

from csdg_allennlp.doc.knowledge_tags import span_tags, tagged_spans
from csdg_allennlp.doc.sentence import Word
from csdg_allennlp.pipeline.batch import Batch
from csdg_allennlp.pipeline.scores import Scores
from csdg_allennlp.pipeline.spec import FIRST_TAG

_OTHER_COLUMNS = ("lemma", "xpos", "feats")


def tag_pos(batch: Batch) -> None:
    """Give each word without a POS tag its XPOS if the model knows that, and else the best tag."""
    known = batch.spec.features.get("pos")
    if known and known.predicted:
        for sentence in batch.sentences:
            for word in sentence.words:
                if word.xpos and word.pos is None and known.knows(word.xpos):
                    word.pos = word.xpos
    batch.model_tagged = _fill(batch, "pos")


def tag_knowledge(batch: Batch) -> None:
    """Give each word without a knowledge tag that of a knowledge base, and else the best tag."""
    for reading in batch.readings:
        if reading.model.annotator and not reading.is_graph_only:
            reading.model.annotator.fill(batch.sentences)
    for sentence, filled in zip(batch.sentences, _fill(batch, "knowledge"), strict=True):
        if filled:  # an I- that continues nothing becomes a B-
            tags = [word.knowledge for word in sentence.words]
            valid = span_tags(tagged_spans(tags), len(tags))
            for word in filled:
                word.knowledge = valid[word.id - 1]


def tag_others(batch: Batch) -> None:
    """Fill in the other columns that a head of the user's own predicts."""
    for name in batch.spec.features.keys() & _OTHER_COLUMNS:
        _fill(batch, name)


def _fill(batch: Batch, name: str) -> list[list[Word]]:
    """Set the `Word` attribute of this name where it is None, and return those words."""
    opinions = [
        Scores(one.model.spec.features[name].tags[FIRST_TAG:], one.values[name][..., FIRST_TAG:])
        for one in batch.having(name)
    ]
    if not opinions:
        return [[] for _ in batch.sentences]
    scores, filled = Scores.mean(opinions), []
    for row, best in enumerate(scores.logits.argmax(-1).tolist()):
        words = batch.sentences[row].words
        untagged = [word for word in words if getattr(word, name) is None]
        if untagged and batch.settings.is_teaching:
            given = [[w.id, tag, 1] for w in words if (tag := getattr(w, name)) is not None]
            own = scores.at((row, [word.id - 1 for word in untagged]))
            batch.store(row, name, given + own.entries([[word.id] for word in untagged]))
        for word in untagged:
            setattr(word, name, scores.names[best[word.id - 1]])
        filled.append(untagged)
    return filled

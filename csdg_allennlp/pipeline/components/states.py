"""The components that run the models' stages, and leave the choices to the others."""

from csdg_allennlp.pipeline.batch import Batch


def forget_results(batch: Batch) -> None:
    """Prediction replaces a sentence's names, arcs and events. A teacher keeps them."""
    if batch.settings.is_teaching:
        return
    for sentence in batch.sentences:
        sentence.names = None
        if batch.spec.labels:
            sentence.clear_graph()


def encode_pieces(batch: Batch) -> None:
    """Give each reading the states of its pieces, and the logits of words and names."""
    for reading in batch.readings:
        reading.values |= reading.model.encode(reading.tokenized)


def pool_words(batch: Batch) -> None:
    """Give each reading the states of the words, and the logits of their tags."""
    for reading in batch.readings:
        reading.values |= reading.model.pool(reading.tokenized, reading.values)


def score_arcs(batch: Batch) -> None:
    """Give each reading the logits of arcs and events, unless a teacher has none to fill in."""
    finds_events = any(one.model.spec.finds_events for one in batch.readings)
    if batch.settings.is_teaching and all(
        one.has_arcs and (one.marks_events or not finds_events) for one in batch.sentences
    ):
        return
    for reading in batch.readings[1:]:  # the first model has admitted the sentences already
        for sentence in batch.sentences:
            reading.model.check.count_tags(sentence)
    for reading in batch.readings:
        if reading.model.spec.labels:
            reading.values |= reading.model.score_arcs(batch.sentences, reading.values)

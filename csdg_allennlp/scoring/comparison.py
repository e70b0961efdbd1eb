"""All the scores of one parse against its gold, as `csdg score` prints them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.scoring import metrics
from csdg_allennlp.scoring.breakdowns import Breakdowns
from csdg_allennlp.scoring.metrics import Counts


@dataclass
class Comparison:
    """Sums the counts of each layer that both the gold and the parse have."""

    trees: bool = False
    spans: bool = False
    punctuation: bool = False
    breakdowns: Breakdowns | None = None
    counts: Counts = field(default_factory=Counter)
    _names: dict[str, Counts] = field(default_factory=lambda: defaultdict(Counter))

    def add(self, gold: Sentence, predicted: Sentence) -> tuple[int, int]:
        """Count a sentence, and return its row for `paired_bootstrap`."""
        if self.trees:
            own = metrics.tree_counts(gold, predicted)
            row = own["LAS"], 2 * own["words"]
        else:
            own = metrics.graph_counts(gold, predicted, self.punctuation)
            row = own["L_correct"], own["L_gold"] + own["L_predicted"]
        self.counts.update(own)
        if self.spans:
            self.counts.update(metrics.word_counts(gold, predicted))
        if gold.marks_events and predicted.marks_events:
            self.counts.update(metrics.event_counts(gold, predicted))
        if gold.names is not None and predicted.names is not None:
            for kind in {kind for *_, kind in (*gold.names, *predicted.names)}:
                self._names[kind].update(metrics.entity_counts(gold, predicted, [kind]))
        if self.breakdowns:
            self.breakdowns.add(gold, predicted)
        return row

    def add_all(self, pairs: Iterable[tuple[Sentence, Sentence]]) -> np.ndarray:
        """Count every (gold, predicted) pair, and return their rows."""
        return np.fromiter((self.add(*pair) for pair in pairs), (np.int32, 2))

    def scores(self) -> dict[str, float]:
        """The totals in percent. Names count in the types that the gold marks anywhere."""
        counts = self.counts.copy()
        for own in self._names.values():
            counts.update(own if own["entities_gold"] else {})
        arcs = metrics.tree_metrics if self.trees else metrics.graph_metrics
        return arcs(counts) | metrics.span_metrics(counts)

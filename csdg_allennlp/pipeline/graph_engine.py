"""Running the steps over sentences, in batches of like length, on several threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.pipeline.cores import usable_cores
from csdg_allennlp.pipeline.steps import Prepared, Steps
from csdg_allennlp.text.batching import length_batches

# Past this, threads only queue for the GIL.
_MOST_THREADS = 8


@dataclass
class GraphEngine:
    """The engine for models over a lone transformer, which bundles are too."""

    steps: Steps
    batch_pieces: int = 1024
    # None for the usable cores.
    threads: int | None = 1

    def prepare(self, sentence: Sentence) -> Prepared:
        """Check and tokenise a sentence, or raise `InputError`."""
        self.steps.model.check.admit(sentence)
        return self.steps.prepare(sentence)

    def segment(self, prepared: Sequence[Prepared]) -> None:
        """Fill in the words of the prepared sentences."""
        self._in_batches(self.steps.segment, prepared)

    def parse(self, prepared: Sequence[Prepared]) -> None:
        """Fill in all that the model predicts of the prepared sentences."""
        self._in_batches(self.steps.analyse, prepared)

    def _in_batches(
        self, run: Callable[[Sequence[Prepared]], None], prepared: Sequence[Prepared]
    ) -> None:
        plan = length_batches([len(one[0].pieces.ids) for one in prepared], self.batch_pieces)
        batches = [[prepared[index] for index in batch] for batch in reversed(plan)]
        if self.threads == 1 or len(batches) <= 1:
            for batch in batches:
                run(batch)
        else:
            # The network releases the GIL, so one batch's Python runs beside another's products.
            with ThreadPoolExecutor(self.threads or min(usable_cores(), _MOST_THREADS)) as pool:
                list(pool.map(run, batches))

"""Running the steps over sentences, in batches of like length, on several threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.pipeline.checks import InputCheck
from csdg_allennlp.pipeline.cores import usable_cores
from csdg_allennlp.pipeline.steps import Job, Steps
from csdg_allennlp.text.batching import Item, length_batches
from csdg_allennlp.text.pieces import PieceTokenizer

# Past this, threads only queue for the GIL.
_MOST_THREADS = 8


@dataclass
class GraphEngine:
    steps: Steps
    tokenizer: PieceTokenizer
    batch_pieces: int = 1024
    # None for the usable cores.
    threads: int | None = 1

    def __post_init__(self) -> None:
        self.check = InputCheck(self.steps.spec, annotates=self.steps.annotator is not None)

    def prepare(self, sentence: Sentence) -> Job:
        self.check.admit(sentence)
        return self.steps.job(sentence, self.tokenizer)

    def segment(self, jobs: Sequence[Job]) -> None:
        def find_words(batch: Sequence[Job]) -> None:
            self.steps.segment(batch)  # its states are not kept

        self.in_batches(find_words, jobs, [len(job.pieces.ids) for job in jobs])

    def parse(self, jobs: Sequence[Job]) -> None:
        self.in_batches(self.steps.analyse, jobs, [len(job.pieces.ids) for job in jobs])

    def in_batches(
        self, run: Callable[[Sequence[Item]], None], items: Sequence[Item], lengths: Sequence[int]
    ) -> None:
        plan = length_batches(lengths, self.batch_pieces)
        batches = [[items[index] for index in batch] for batch in reversed(plan)]
        if self.threads == 1 or len(batches) <= 1:
            for batch in batches:
                run(batch)
        else:
            # The network releases the GIL, so one batch's Python runs beside another's products.
            with ThreadPoolExecutor(self.threads or min(usable_cores(), _MOST_THREADS)) as pool:
                list(pool.map(run, batches))

"""What to tell the user about their corpora before any time goes into training."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from csdg_allennlp.doc.faults import graph_faults, near_twin
from csdg_allennlp.doc.sentence import Sentence
from csdg_allennlp.pipeline.spec import FIRST_TAG, ModelSpec

_SHOWN = 10


def findings(sentences: Sequence[Sentence], spec: ModelSpec) -> Iterator[str]:
    """Lines on the labels, tags and types that are new to the model, and on faulty graphs."""
    words = [word for sentence in sentences for word in sentence.words]
    tags = spec.features["pos"].tags[FIRST_TAG:] if "pos" in spec.features else []
    for kind, known, found in (
        ("labels", spec.labels, (arc.label for word in words for arc in word.heads)),
        ("POS tags", tags, (word.pos for word in words if word.pos)),
        ("types", spec.name_types, (name[2] for one in sentences for name in one.names or ())),
    ):
        counts = Counter(found)
        # The rarest come first, as they are the likeliest to be slips.
        if new := sorted(counts.keys() - set(known), key=lambda name: (counts[name], name)):
            shown = (_described(name, counts, known) for name in new[:_SHOWN])
            yield f"new {kind}: {', '.join(shown)}{_more(len(new))}"
    faults = [f"{one.source} has {cause}" for one in sentences for _, cause in graph_faults(one)]
    if faults:
        yield f"faulty graphs, used as they are: {'; '.join(faults[:_SHOWN])}{_more(len(faults))}"


def _described(name: str, counts: Counter[str], known: Iterable[str]) -> str:
    commoner = (other for other in counts if counts[other] > counts[name])
    twin = near_twin(name, (*commoner, *sorted(known)))
    return f"{name} ({counts[name]:,}{f', like {twin}' if twin else ''})"


def _more(count: int) -> str:
    return f", and {count - _SHOWN:,} more" if count > _SHOWN else ""

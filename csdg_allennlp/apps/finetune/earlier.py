"""The corpora that an earlier fine-tuning taught the model its own types of names from.

A model forgets a type that it sees no more of, and none can be invented for it. A bundle holds none
of its user's text, so the examples come from the work folder beside it.
"""

from pathlib import Path

from csdg_allennlp.apps.finetune.data import Corpus
from csdg_allennlp.doc.sentence import MAX_WORDS, Sentence, marked_types
from csdg_allennlp.errors import InputError


def work_folder(bundle: Path) -> Path:
    """The folder beside a fine-tuned bundle that holds its config, data and log."""
    return bundle.with_name(f"{bundle.name}.training")


def earlier_names(model: Path, types: frozenset[str], part: str) -> Corpus:
    """The names of these types, and no other layer, in a model's `train` or `dev` corpora."""
    # The model may also be the archive inside that folder.
    folder = model.parent.parent if model.parent.name == "run" else work_folder(model)
    sentences = []
    for path in sorted(folder.glob(f"{part}-*.jsonl")) if types else ():
        corpus = Corpus.read(str(path), None, "jsonl")
        for one in corpus.sentences if types & corpus.entity_types else ():
            names = [name for name in one.names or () if name[2] in types]
            if one.names is not None and len(one.text) <= MAX_WORDS:
                sentences.append(Sentence(one.text, names=names))
    return Corpus(sentences, marked_types(sentences))


def refuse_forgetting(model: Path, types: frozenset[str]) -> None:
    """Raise if there are types that the model would lose for want of examples."""
    if types:
        listed = ", ".join(sorted(types))
        advice = f"add a corpus that marks them, or give --forget {' '.join(sorted(types))}"
        raise InputError(f"would forget its names of the types {listed}; {advice}", str(model))

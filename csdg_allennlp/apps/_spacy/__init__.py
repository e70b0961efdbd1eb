"""The `csdg` component and the `csdg.Tokenizer.v1` tokenizer, which entry points register.

spaCy imports this package whenever it starts, so nothing heavy is imported at the top.
"""

from collections.abc import Callable

from spacy.language import Language
from spacy.util import registry

from csdg_allennlp.apps._spacy import frames  # noqa: F401 (it registers extensions)
from csdg_allennlp.apps._spacy.component import Component
from csdg_allennlp.apps._spacy.tokenizer import Tokenizer


@Language.factory(
    "csdg",
    default_config={"model": None, "threads": None},
    assigns=["token.tag", "token.pos", "token.head", "token.dep", "doc.ents", "token._.csdg_arcs"],
)
def make_component(nlp: Language, name: str, model: str | None, threads: int | None) -> Component:
    """The component that `nlp.add_pipe("csdg")` adds."""
    return Component(nlp, name, model, threads)


@registry.tokenizers("csdg.Tokenizer.v1")
def make_tokenizer(
    model: str | None = None,
    dictionary: str | None = None,
    kb: str | None = None,
    force_dictionary: bool = False,
    threads: int | None = None,
) -> Callable[[Language], Tokenizer]:
    """The factory of our tokenizer. Its options are those of `csdg_allennlp.load`."""
    files = {"model": model, "dictionary": dictionary, "kb": kb}
    return lambda nlp: Tokenizer(nlp, files, force_dictionary=force_dictionary, threads=threads)

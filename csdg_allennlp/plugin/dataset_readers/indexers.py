"""Token indexers."""

from collections.abc import Mapping

from allennlp.common.checks import ConfigurationError
from allennlp.data import Token, TokenIndexer, Vocabulary
from allennlp.data.token_indexers.token_indexer import IndexedTokenList

from csdg_allennlp.plugin.assets import piece_tokenizer
from csdg_allennlp.plugin.dataset_readers.fields import Counter

MORPHOLOGY = "morphology"


class WordToken(Token):
    """A token that also has its FEATS, and how often its form occurs in the files read."""

    __slots__ = ("count", "feats")
    count: int
    feats: str | None


@TokenIndexer.register("word_pieces")
class WordPieceIndexer(TokenIndexer):
    """Feeds `pretrained_transformer_last_subword`. It adds nothing to the vocabulary.

    `chinese` normalises width, case, quotes and dashes, for the model only. With it,
    `simplify` also reads traditional characters as simplified ones.
    """

    def __init__(
        self,
        model_name: str,
        chinese: bool = True,
        simplify: bool = False,
        serialization_dir: str | None = None,
    ) -> None:
        super().__init__()
        if simplify and not chinese:
            raise ConfigurationError("word_pieces: simplify needs chinese")
        self.tokenizer = piece_tokenizer(model_name, chinese, serialization_dir, simplify)

    def count_vocab_items(self, token: Token, counter: Counter) -> None:
        pass

    def tokens_to_indices(self, tokens: list[Token], vocabulary: Vocabulary) -> IndexedTokenList:
        ids, bounds = self.tokenizer(token.text for token in tokens)
        return {"piece_ids": ids, "piece_ends": bounds[1:], "mask": [True] * len(tokens)}

    def get_empty_token_list(self) -> IndexedTokenList:
        return {"piece_ids": [], "piece_ends": [], "mask": []}


def piece_indexer(indexers: Mapping[str, TokenIndexer]) -> WordPieceIndexer | None:
    """The `word_pieces` indexer among these, if there is one."""
    return next((one for one in indexers.values() if isinstance(one, WordPieceIndexer)), None)


@TokenIndexer.register("counted_word")
class CountedWordIndexer(TokenIndexer):
    """Lower-cased words with their frequencies, for the word dropout of `droppable_embedding`."""

    def __init__(self, namespace: str = "words") -> None:
        super().__init__()
        self._namespace = namespace

    def count_vocab_items(self, token: Token, counter: Counter) -> None:
        counter[self._namespace][token.text.lower()] += 1

    def tokens_to_indices(
        self, tokens: list[WordToken], vocabulary: Vocabulary
    ) -> IndexedTokenList:
        ids = [vocabulary.get_token_index(token.text.lower(), self._namespace) for token in tokens]
        return {"tokens": ids, "counts": [token.count for token in tokens]}

    def get_empty_token_list(self) -> IndexedTokenList:
        return {"tokens": [], "counts": []}


@TokenIndexer.register("morphology")
class MorphologyIndexer(TokenIndexer):
    """Each `Feature=Value` of FEATS on its own, with the word that it belongs to."""

    @staticmethod
    def _features(token: WordToken) -> list[str]:
        return token.feats.split("|") if token.feats else ["_"]

    def count_vocab_items(self, token: WordToken, counter: Counter) -> None:
        for feature in self._features(token):
            counter[MORPHOLOGY][feature] += 1

    def tokens_to_indices(
        self, tokens: list[WordToken], vocabulary: Vocabulary
    ) -> IndexedTokenList:
        indexed: IndexedTokenList = {"features": [], "owners": [], "mask": [True] * len(tokens)}
        for position, token in enumerate(tokens):
            for feature in self._features(token):
                indexed["features"].append(vocabulary.get_token_index(feature, MORPHOLOGY))
                indexed["owners"].append(position)
        return indexed

    def get_empty_token_list(self) -> IndexedTokenList:
        return {"features": [], "owners": [], "mask": []}

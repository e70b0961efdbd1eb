"""Traditional characters as simplified ones, for rules and models. Users get their own text."""

from functools import cache

from opencc import OpenCC

from csdg_allennlp.doc.characters import is_han


@cache
def _converters() -> list[OpenCC]:
    return [OpenCC(region) for region in ("t2s", "hk2s", "tw2s")]


class _Forms(dict[int, str]):
    def __missing__(self, code: int) -> str:
        form = chr(code)
        if is_han(form):
            for converter in _converters():
                form = converter.convert(form)
        self[code] = form
        return form


# OpenCC would go on to 幺, which Taiwan writes as 么.
_FORMS = _Forms(dict.fromkeys(map(ord, "么麼麽"), "么"))


def simplified(text: str) -> str:
    """Character by character, so offsets hold and both scripts agree: 著 is always 着."""
    return text.translate(_FORMS)

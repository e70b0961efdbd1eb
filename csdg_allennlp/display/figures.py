"""What all plots share. Matplotlib is imported only when one is drawn."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FONT_ADVICE = (
    "no font here has all these characters, so some are drawn as boxes. Install Noto Sans CJK SC"
    " (Debian and Ubuntu: apt install fonts-noto-cjk) and plot again"
)


@contextmanager
def plain_text_style(text: str, warn: Callable[[str], None]) -> Iterator[None]:
    """Inside, figures have a font for this text, and a word such as $x$ stays text."""
    import matplotlib

    settings = {"font.family": _fonts_for(text, warn), "text.parse_math": False, "font.size": 9}
    with matplotlib.rc_context(settings), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def _fonts_for(text: str, warn: Callable[[str], None]) -> list[str]:
    """The default font, then one that has the rest of the characters."""
    from matplotlib import font_manager

    def lacking(path: str) -> set[int]:
        return set(map(ord, text)) - font_manager.get_font(path).get_charmap().keys()

    missing = lacking(font_manager.findfont("DejaVu Sans"))
    # Not matplotlib's cached list, which would miss a font installed after our advice.
    for path in sorted(font_manager.findSystemFonts()) if missing else ():
        try:
            if not missing & lacking(path):
                font_manager.fontManager.addfont(path)
                return ["DejaVu Sans", font_manager.get_font(path).family_name]
        except RuntimeError:  # a bitmap or broken font
            continue
    if missing:
        warn(_FONT_ADVICE)
    return ["DejaVu Sans"]


def panels(count: int, size: tuple[float, float]) -> tuple["Figure", list[Any]]:
    """A figure with so many axes of this size, two to a row."""
    from matplotlib.figure import Figure

    columns = min(count, 2)
    rows = -(-count // columns)
    figure = Figure((size[0] * columns, size[1] * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]

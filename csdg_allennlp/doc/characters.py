"""The classes of characters that readers, rules and metrics agree on."""

import re
import unicodedata
from functools import lru_cache

# Chinese characters, for the brackets of a regular expression.
HAN = "\u3400-\u9fff\U00020000-\U0003ffff"
# Makes full-width letters, digits and the marks of numbers narrow.
NARROW = {ord(wide): ord(wide) - 0xFEE0 for wide in "．％／－＋＃＠＿＄"} | {
    code + 0xFEE0: code for code in range(0x80) if chr(code).isalnum()
}
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_IS_HAN = re.compile(f"[{HAN}]")


def is_han(character: str) -> bool:
    """Whether it is a Chinese character, in either script."""
    return bool(_IS_HAN.match(character))


@lru_cache(maxsize=1 << 16)
def is_punctuation(form: str) -> bool:
    """Whether a word has only Unicode punctuation, as the task's scorer defines it."""
    return all(unicodedata.category(character)[0] == "P" for character in form)


def printable(text: str) -> str:
    """The text on one line, without the characters that a terminal would obey."""
    return _CONTROL.sub(" ", text)

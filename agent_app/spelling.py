"""One spelling for Chinese text, however it was typed or recognised."""

import re
import unicodedata
from functools import cache

from opencc import OpenCC

_INVISIBLE = re.compile(r"[\x00\u00ad\u200b-\u200f\u2060\ufeff\ud800-\udfff]")


@cache
def _converter() -> OpenCC:
    return OpenCC("t2s")


def simplify(text: str) -> str:
    """Half-width, lower-case, simplified characters; the words themselves are untouched."""
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).casefold()
    try:
        text.encode("gb2312")  # it has no traditional characters, and asking is far cheaper than converting
    except UnicodeEncodeError:
        return str(_converter().convert(text))
    return text

"""Small numbers as they are said: counts of vehicles, hours and minutes."""

import re

DIGITS = {
    char: value for value, chars in enumerate(["零〇", "一幺", "二两", "三仨", *"四五六七八九"]) for char in chars
}
NUMERAL_CHARS = "0-9零〇一二两三仨四五六七八九十百"
# A whole run, so that 三四 ("three or four") is never read as 四.
NUMERAL = rf"(?<![{NUMERAL_CHARS}])[{NUMERAL_CHARS}]{{1,5}}(?![{NUMERAL_CHARS}])"

_TENS = re.compile(r"([一二三四五六七八九])?十([一二三四五六七八九])?")


def read_number(numeral: str) -> int | None:
    """The value of one isolated numeral; None for a range such as 两三."""
    if numeral.isascii():
        return int(numeral) if numeral.isdigit() else None
    if tens := _TENS.fullmatch(numeral):
        return 10 * DIGITS.get(tens[1], 1) + DIGITS.get(tens[2], 0)
    return DIGITS.get(numeral.lstrip("零〇") or numeral)

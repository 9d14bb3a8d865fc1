"""Finds order ids in what a customer typed."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import date
from itertools import accumulate

LENGTH = 19
# Pasting brings invisible joiners and direction marks along.
_GAP = r"[^\S\n]|[-‐-—−－_·\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]"
_GROUPED = re.compile(rf"\d+(?:(?:{_GAP}){{1,4}}\d+)*")
_PUNCTUATED = re.compile(rf"\d+(?:(?:{_GAP}|[\n,，.．/]){{1,4}}\d+)*")
_PHONE = re.compile(r"1[3-9]\d{9}")


def _is_order_id(digits: str, today: date) -> bool:
    """It begins with the day it was placed, which a bank card of the same length does not."""
    try:
        return len(digits) == LENGTH and date(2000 + int(digits[:2]), int(digits[2:4]), int(digits[4:6])) <= today
    except ValueError:
        return False


def _groups(run: str) -> list[str]:
    # Only digits are normalised: the ① before an id would become a digit of it.
    return [unicodedata.normalize("NFKC", group) for group in re.findall(r"\d+", run)]


def _ids_among(groups: list[str], today: date) -> Iterator[str]:
    """Ids that stand beside other numbers. A phone is passed over whole, or its tail could begin one."""
    start = 0
    while start < len(groups):
        joins = list(accumulate(groups[start : start + LENGTH]))
        order_id = next((digits for digits in joins if _is_order_id(digits, today)), None)
        if order_id:
            yield order_id
        start += joins.index(order_id or next(filter(_PHONE.fullmatch, joins), joins[0])) + 1


def find_order_ids(text: str, today: date) -> list[str]:
    """Each id once, in the order written, whether in one piece, in groups or in full-width digits."""
    found = []
    for run in _PUNCTUATED.findall(text):
        if _is_order_id(whole := "".join(_groups(run)), today):
            found.append(whole)
        elif len(whole) > LENGTH:  # here a comma or a stop parts two numbers
            found += [each for part in _GROUPED.findall(run) for each in _ids_among(_groups(part), today)]
    return list(dict.fromkeys(found))

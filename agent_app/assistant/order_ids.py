"""Finds order ids in what a customer typed."""

import re
import unicodedata
from datetime import date

LENGTH = 19
_GROUPED_DIGITS = re.compile(r"[0-9]+(?:(?:[^\S\n]|[-‐–—_·\u200b]){1,3}[0-9]+)*")


def _is_order_id(digits: str, today: date) -> bool:
    """It begins with the day it was placed, which a bank card of the same length does not."""
    try:
        return len(digits) == LENGTH and date(2000 + int(digits[:2]), int(digits[2:4]), int(digits[4:6])) <= today
    except ValueError:
        return False


def find_order_ids(text: str, today: date) -> list[str]:
    """Each id once, in the order written, whether in one piece, in groups or in full-width digits."""
    found = []
    for run in _GROUPED_DIGITS.findall(unicodedata.normalize("NFKC", text)):
        groups = re.findall("[0-9]+", run)
        start = 0
        while start < len(groups):
            digits, end = "", start
            while end < len(groups) and len(digits) < LENGTH:
                digits, end = digits + groups[end], end + 1
            if _is_order_id(digits, today):
                found.append(digits)
                start = end
            else:
                start += 1
    return list(dict.fromkeys(found))

"""Finding phone numbers, card numbers and public IP addresses."""

import re
from collections.abc import Callable, Iterator
from ipaddress import ip_address, ip_network

from models.patterns import lazy_re

# Higher takes more addresses for versions, when they follow a word such as "version".
MOST_MAJOR_OR_MINOR_VERSION = 19

_CARD = lazy_re(
    r"""(?<!\d)(?<!\d\.)(?=2[2-7]|[3-6])(?:
          \d{15,16} | 3\d{13} | 4\d{12}  # With 17 digits or more it is a Discord id.
        | \d{4}([ .-]|[ ]-[ ])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5}|\d{4}\1\d{4}\1\d{1,3})
    )(?!\d)""",
    re.VERBOSE,
)
_LONG_CARD = lazy_re(r"(?<!\d)[4-6]\d{3}([ -])\d{4}\1\d{4}\1\d{4}\1\d{3}(?!\d)")

# A phone number stands alone: it is no part of a word, a price, a decimal or a longer number.
_BEFORE = r"(?<![A-Za-z0-9$€£¥₹])(?<!\d[.-])(?<!(?<!\d\d\d)\d[,/])"
_AFTER = r"(?:x\d{1,5})?(?![A-Za-z0-9%€₽円元])(?![.:-]\d)"
_NEXT_DIGIT = r"(?:(?:[ ]?[/-][ ]?|[ ]?\(|\)[ -]?|[ .])?\d)"
_PHONE = lazy_re(
    rf"""(?=[\d(+])(?:
          (?<![\d+])\(?\+[ ]?[1-9]{_NEXT_DIGIT}{{7,14}}                         # +44 (0)20 7946 0958
        | {_BEFORE}(?:
              \(?00[ ]?[1-9]{_NEXT_DIGIT}{{8,14}}                               # 0044 20 7946 0958
            | \(?0[1-9]{_NEXT_DIGIT}{{7,11}}                                    # 06 39 98 12 34
            | (?:[178][ .-]|[178](?=\())?(?:\(\d{{2,3}}\)[ -]?|\d{{3}}[ ./-])   # 1 (202) 555-0143
              (?:\d{{3,5}}[ .-]\d{{4}}|\d{{3}}[ -]\d\d[ -]\d\d|\d{{7,9}})
            | \d\d[ ](?:9\d{{4}}|[2-9]\d{{3}})[ -]\d{{4}}                       # 11 91234-5678
            | [6-9]\d{{4}}[ -]\d{{5}}                                           # 98765 43210
            | (?<!\d[ ])[5-9]\d\d(?:(?:[ -]\d{{3}}){{2}}|(?:[ ]\d\d){{3}})      # 612 345 678
            | (?:\(\d{{3}}\)[ ]?|\d{{3}}[ ]-[ ])\d{{3}}[ ]-[ ]\d{{4}}           # (202) 555 - 0143
            | 447\d{{9}}                                                        # A British mobile.
            | [2-9]\d\d-\d{{4}}                                                 # 555-0143
            | [178]?[2-9]\d{{9}}                                                # A Unix time starts with 1.
          )
    ){_AFTER}""",
    re.VERBOSE,
)
_PHONE_AFTER_CUE = lazy_re(
    rf"""(?:\b(?:tel|phone|mobile|cell|whatsapp|(?:call|text)[ ]me|my[ ]number)|电话|電話|手机)
    (?:[ ](?:number|is|at|on)){{0,2}}[ .:：]{{0,3}}(?P<number>\(?\d{_NEXT_DIGIT}{{6,14}})(?!\d)""",
    re.VERBOSE | re.IGNORECASE,
)
_DIGITS = lazy_re(r"\d+")
_DATE_OR_DECIMAL = lazy_re(
    r"""(?<!\d)(?:19|20)\d\d([./-])[01]?\d\1[0-3]?\d(?!\d)
      | ^[0-3]?\d([./-])[0-3]?\d\2(?:(?:19|20)\d\d|\d\d[ ])
      | ^\+?\d+\.\d{1,8}$
    """,
    re.VERBOSE,
)

_PORT_AND_PATH = r"(?::\d{1,5})?(?:/\S{0,200})?"
_IPV4 = lazy_re(rf"(?<!\d)(?<!\d\.)(?P<address>\d{{1,3}}(?:\.\d{{1,3}}){{3}})(?!\.?\d){_PORT_AND_PATH}")
# Public addresses all start with 2 or 3, which leaves `a::b` and `::before` alone.
_IPV6 = lazy_re(
    rf"\[?(?<![0-9a-z])(?P<address>[23][0-9a-f]{{3}}(?:::?[0-9a-f]{{1,4}}){{1,7}}(?:::)?)\]?{_PORT_AND_PATH}",
    re.IGNORECASE,
)
_BEFORE_VERSION = lazy_re(
    r"(?:\bv|\b(?:version|ver\.?|kernel|build):? |[a-z](?<!ip)(?<!server)(?<!host)[_-])\Z", re.IGNORECASE
)
_AFTER_VERSION = lazy_re(r"[-+~]\w|\.?[a-z]", re.IGNORECASE)
# Named one by one, since `is_private` also takes in ranges that no LAN uses. The last two are netmasks.
_LOCAL_NETWORKS = [
    ip_network(network)
    for network in (
        "10.0.0.0/8",
        "172.16.0.0/12",
        "192.168.0.0/16",
        "169.254.0.0/16",
        "127.0.0.0/8",
        "0.0.0.0/8",
        "255.0.0.0/8",
    )
]


def number_spans(text: str) -> list[tuple[int, int]]:
    """Returns the start and end of each such number. They come in no order, and may overlap."""
    return [
        *_spans(_CARD, _is_card, text),
        *_spans(_LONG_CARD, _is_card, text),
        *_spans(_PHONE, lambda found: _is_phone(found[0]), text),
        *(found.span("number") for found in _PHONE_AFTER_CUE.finditer(text) if _is_phone(found["number"])),
        *_spans(_IPV4, _is_public_ipv4, text),
        *_spans(_IPV6, _is_ipv6, text),
    ]


def _spans(
    shape: re.Pattern[str], is_secret: Callable[[re.Match[str]], bool], text: str
) -> Iterator[tuple[int, int]]:
    """Yields where text of this shape passes the test. A secret can start inside a match that fails it."""
    start = 0
    while found := shape.search(text, start):
        if is_secret(found):
            yield found.span()
            start = found.end()
        else:
            start = found.start() + 1


def _is_card(found: re.Match[str]) -> bool:
    """Returns whether the digits pass Luhn's check, as every card's do."""
    digits = [int(digit) for digit in reversed(found[0]) if digit.isdecimal()]
    doubled = [sum(divmod(digit * 2, 10)) for digit in digits[1::2]]
    is_round = not any(digits[:8])
    return not is_round and (sum(digits[::2]) + sum(doubled)) % 10 == 0


def _is_phone(number: str) -> bool:
    """Returns whether digits in the shape of a phone number are no date, decimal, count or round numbers."""
    groups = _DIGITS.findall(number)
    is_binary = set("".join(groups)) <= {"0", "1"}
    is_counting = sum(len(group) == 1 for group in groups) > 3
    return not (is_binary or is_counting or _DATE_OR_DECIMAL.search(number) or all(map(_is_round, groups)))


def _is_round(digits: str) -> bool:
    """As 500 and 9999 are, and to a computer 1024 and 2147483647."""
    zeros = "0" * max(1, len(digits) // 2)
    return any(
        near.bit_count() == 1 or str(near).endswith(zeros) or near == 0
        for near in (int(digits), int(digits) + 1)
    )


def _is_public_ipv4(found: re.Match[str]) -> bool:
    parts = [int(part) for part in found["address"].split(".")]
    if max(parts) > 255:
        return False
    address = ip_address(bytes(parts))
    if any(address in network for network in _LOCAL_NETWORKS):
        return False
    before = found.string[max(found.start() - 12, 0) : found.start()]
    after = found.string[found.end("address") : found.end("address") + 2]
    is_marked_as_version = _BEFORE_VERSION.search(before) or _AFTER_VERSION.match(after)
    return not (is_marked_as_version and max(parts[:2]) <= MOST_MAJOR_OR_MINOR_VERSION)


def _is_ipv6(found: re.Match[str]) -> bool:
    try:
        ip_address(found["address"])
    except ValueError:
        return False
    return True

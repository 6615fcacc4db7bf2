"""What `auto` reads of a document: its address, its title, its opening and the passages around the name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from tracker.names.mentions import Mention, Name
from tracker.names.messages import Document

# Stand-ins that pass through text analysis as words, in any language.
NEXT_FIELD, FULL_NAME, SURNAME = MARKERS = ("zqxq", "zqxw", "zqxz")

# In characters.
_SEARCHED = 400_000
_BUDGET = 2000
_OPENING = 400
_FIELD = 300
_CLOSE = 150

_SMALLEST_SITE = 3  # documents
_TEMPLATE_SHARE = 0.5
_MOST_PASSAGES = 12
_MOST_AUTHORS = 100
_HOST = re.compile(r"\s*(?:\w+://)?(?:[^/@]*@)?(?:www\d?\.)?([^/:?#]*)")
_URL_NOISE = re.compile(r"\b(?:https?|www|com|org|net|edu|gov|s?html?|php|aspx?|jsp|cfm|cgi|bin|pdf|index)\b|[\W\d_]+")
_REST_OF_WORD = re.compile(r"\S{1,100}")
_NUMBER = re.compile(r"[0-9][0-9]{3,}")
_EMAIL = re.compile(r"(?<![\w.])[\w.]{1,64}+@[-\w]{1,63}+\.[-\w.]{1,99}\w")


class Excerpt(NamedTuple):
    text: str  # the address's words, the title and the passages, with markers
    mentions: int
    numbers: set[str]  # years, postcodes and the like, close to the name
    contacts: set[str]  # co-authors, and e-mail addresses close to the name
    host: str
    first_names: set[str]  # where the name asked for has an initial only
    middle_initials: set[str]  # where it has no middle name


def excerpt(name: Name, document: Document) -> Excerpt:
    if _has_byline(name, document):
        document = replace(document, authors=None)
    title = unicodedata.normalize("NFC", document.title or "")
    body = unicodedata.normalize("NFC", document.full_text(_SEARCHED))
    mentions = name.mentions(body)
    full = [mention for mention in mentions if mention.full]
    centres = (full or mentions)[:_MOST_PASSAGES]
    passages = "\n".join(_marked(body, start, end, mentions) for start, end in _spans(len(body), centres))
    if not mentions:
        passages = f"{SURNAME}\n{passages}"  # the opening is the best guess
    close = " ".join(body[max(mention.start - _CLOSE, 0) : mention.end + _CLOSE] for mention in centres[:4])

    url = (document.url or "")[:_FIELD].lower()
    if "@" in url or "%40" in url:
        url = host_of(url)  # the rest may spell an e-mail address
    contacts = set(_EMAIL.findall(close.lower())) if "@" in close else set()
    forms = [mention.given for mention in full]
    if document.authors:
        written = list(map(Name, document.authors[:_MOST_AUTHORS]))
        contacts |= {f"{each.words[0][0]} {each.surname}" for each in written if not name.fits(each)}
        forms = [tuple(each.given) for each in written if each.surname == name.surname and name.fits(each)]
    return Excerpt(
        f"\n{NEXT_FIELD}\n".join([_URL_NOISE.sub(" ", url), _marked(title, 0, _FIELD, []), passages]),
        len(full),
        set(_NUMBER.findall(close)),
        contacts,
        host_of(url),
        {given[0] for given in forms if given and len(given[0]) > 1} if len(name.words[0]) == 1 else set(),
        {given[1][0] for given in forms if len(given) > 1} if len(name.given) == 1 else set(),
    )


def _has_byline(name: Name, document: Document) -> bool:
    """Whether the authors wrote about the person, not with them. A citation's text lists its authors, or no one."""
    authors = (document.authors or [])[:_MOST_AUTHORS]
    if not authors or authors[0] in (document.text or "") or any(name.fits(Name(each)) for each in authors):
        return False
    unsigned = unicodedata.normalize("NFC", replace(document, authors=None).full_text(_SEARCHED))
    return any(mention.full for mention in name.mentions(unsigned))


def without_templates(excerpts: Sequence[Excerpt]) -> list[str]:
    """The texts without the lines that most documents of a site have, such as menus and footers."""
    texts = [each.text for each in excerpts]
    sites: dict[str, list[int]] = {}
    for at, each in enumerate(excerpts):
        sites.setdefault(each.host, []).append(at)
    for site in (site for site in sites.values() if len(site) >= _SMALLEST_SITE):
        lines = {at: texts[at].split("\n") for at in site}
        uses = Counter(line for own in lines.values() for line in set(own))
        usual = (line for line, count in uses.items() if count >= max(_SMALLEST_SITE, _TEMPLATE_SHARE * len(site)))
        template = {line for line in usual if not any(marker in line for marker in MARKERS)}
        for at, own in lines.items():
            texts[at] = "\n".join([line for line in own if line not in template])
    return texts


def host_of(url: str) -> str:
    return match[1].lower() if (match := _HOST.match(url)) else ""


def _spans(length: int, centres: list[Mention]) -> list[tuple[int, int]]:
    """The opening and the passages, which share the budget."""
    if length <= _BUDGET or not centres:
        return [(0, _BUDGET)]
    reach = (_BUDGET - _OPENING) // (2 * len(centres))
    spans = [(0, _OPENING)]
    spare = 0
    for mention in centres:
        start, end = mention.start - reach, mention.end + reach
        if start <= spans[-1][1]:
            spare += min(spans[-1][1], end) - start
            start, end = spans[-1][0], max(end, spans.pop()[1])
        spans.append((start, end))
    # What overlapping passages left over goes to the text after them.
    extra = spare // len(spans)
    limits = [start for start, _ in spans[1:]] + [length]
    return [(start, min(end + extra, limit)) for (start, end), limit in zip(spans, limits, strict=True)]


def _marked(body: str, start: int, end: int, mentions: list[Mention]) -> str:
    """A span with markers for the mentions. It cuts no word, and so no e-mail address."""
    start, end = _word_end(body, start) if start else 0, _word_end(body, end)
    pieces = []
    for mention in mentions:
        if start <= mention.start < end:
            pieces += [body[start : mention.start], FULL_NAME if mention.full else SURNAME]
            start = mention.end
    return " ".join([*pieces, body[start:end]])


def _word_end(body: str, at: int) -> int:
    return rest.end() if (rest := _REST_OF_WORD.match(body, at)) else at

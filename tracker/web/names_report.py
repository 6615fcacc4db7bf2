"""The report of `tracker names`: one page with each name's people and their documents. It has no script."""

import re
import unicodedata
from base64 import b64encode
from collections.abc import Iterable, Iterator
from hashlib import sha256
from html import escape
from pathlib import Path

from tracker.config.text import TextConfig
from tracker.names.excerpts import host_of
from tracker.names.mentions import Name
from tracker.names.messages import Cluster, Document, NameResult
from tracker.records import Text
from tracker.text.examples import example

_STYLES = Path(__file__).parent / "static" / "base.css", Path(__file__).with_suffix(".css")
_LINK = re.compile(r"https?://(?:(?!%40)[^\s@])+", re.IGNORECASE)  # with no password or e-mail address
_WORD_START = re.compile(r"(?<!\S)[^\s\d(+-]")  # so that no phone number is cut short of its mask
_BAR_PEOPLE = 40
_HUES = 8


def report_page(title: str, sections: dict[str, str]) -> Iterator[str]:
    """The page, from each name's section."""
    style = "".join(path.read_text("utf-8") for path in _STYLES)
    policy = f"default-src 'none'; style-src 'sha256-{b64encode(sha256(style.encode()).digest()).decode()}'"
    yield (
        f'<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>People in {escape(title)}</title>\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}"><style>{style}</style>\n'
        f"<body><main><h1>People in {escape(title)}</h1>\n"
    )
    if len(sections) > 1:
        links = (f'<a href="#name-{index}">{escape(name)}</a>' for index, name in enumerate(sections))
        yield f'<nav aria-label="Names">{" ".join(links)}</nav>\n'
    for index, section in enumerate(sections.values()):
        yield f'<section id="name-{index}">{section}</section>\n'
    yield "</main></body></html>\n"


def name_section(result: NameResult, documents: Iterable[Document], config: TextConfig) -> str:
    name, by_id = Name(result.name), {str(document.id): document for document in documents}
    people = "".join(
        _person(place, cluster, "".join(_document(name, by_id[each], config) for each in cluster.documents))
        for place, cluster in enumerate(result.clusters)
    )
    count = len(result.clusters)
    return (
        f'<h2>{escape(result.name)}</h2><p class="note">{count:,} {"person" if count == 1 else "people"} in '
        f"{len(by_id):,} document{'s' * (len(by_id) > 1)}. Method: {result.method}. Ranking: {result.ranking}.</p>"
        f"{_bar(result.clusters, len(by_id))}{people}"
    )


def _bar(clusters: list[Cluster], total: int) -> str:
    """The biggest people's shares of the documents."""
    shapes, left = [], 0.0
    for place, cluster in sorted(enumerate(clusters), key=lambda each: -len(each[1].documents))[:_BAR_PEOPLE]:
        width = 100 * len(cluster.documents) / total
        shapes.append(
            f'<rect class="{_colour(place, cluster)}" x="{left:.2f}%" width="{width:.2f}%" height="100%">'
            f"<title>{escape(cluster.label)}</title></rect>"
        )
        left += width
    return f'<svg class="shares" role="img" aria-label="Shares of the documents">{"".join(shapes)}</svg>'


def _colour(place: int, cluster: Cluster) -> str:
    return f"hue-{place % _HUES}" if len(cluster.documents) > 1 else "alone"


def _person(place: int, cluster: Cluster, documents: str) -> str:
    more = [keyword for keyword in cluster.keywords if keyword not in cluster.label.split(", ")]
    return (
        f'<details><summary><span class="size {_colour(place, cluster)}">{len(cluster.documents):,}</span>'
        f'<span><strong>{escape(cluster.label)}</strong> <span class="note">{escape(", ".join(more))}</span></span>'
        f"</summary><ol>{documents}</ol></details>"
    )


def _document(name: Name, document: Document, config: TextConfig) -> str:
    def shown(text: str) -> str:
        return escape(example(Text(" ".join(text.split())), config).text or "")

    if config.examples == "ids":
        return f"<li>{escape(str(document.id))}</li>"
    heading = shown(document.title or "") or escape(str(document.id))
    if document.url and _LINK.fullmatch(document.url):
        heading = f'<a href="{escape(document.url)}" rel="noreferrer">{heading}</a>'
    rank = "" if document.rank is None else f"rank {document.rank:.16g}"
    facts = " · ".join(filter(None, [str(document.id), rank, host_of(document.url or "")]))
    return f'<li>{heading} <span class="note">{escape(facts)}</span><p>{shown(_passage(name, document))}</p></li>'


def _passage(name: Name, document: Document) -> str:
    """From just before a mention of the name, other than one in the title."""
    text = unicodedata.normalize("NFC", document.text or "").removeprefix(f"{document.title}\n")[:100_000]
    start = next((mention.start for mention in name.mentions(text) if mention.full), 0)
    word = _WORD_START.search(text, start - 50, start + 1) if start > 50 else None
    return f"… {text[word.start() : start + 3000]}" if word else text[:3000]

"""What a reader sees of an HTML page."""

from selectolax.lexbor import LexborHTMLParser


def visible_text(html: str) -> str:
    page = LexborHTMLParser(html)
    page.strip_tags(["script", "style", "noscript", "template"])
    return " ".join((page.text(separator=" ") or "").split())

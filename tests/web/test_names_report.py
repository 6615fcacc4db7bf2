from selectolax.lexbor import LexborHTMLParser

from tracker.config.text import TextConfig
from tracker.names.messages import Cluster, Document, NameResult
from tracker.web.names_report import name_section


def section(document, keywords=("banjo",)):
    cluster = Cluster([document.id], 1, ", ".join(keywords[:3]), list(keywords))
    result = NameResult("Tom Mitchell", "auto", "mean", [cluster])
    return LexborHTMLParser(name_section(result, [document], TextConfig()))


def test_every_keyword_is_shown_once():
    page = section(Document("a", ""), ["Bartlett", "Ohio", "gallery", "art", "Hall"])
    assert page.css_first("summary").text() == "1Bartlett, Ohio, gallery art, Hall"


def test_a_long_rank_is_shown_in_full():
    assert "rank 1234567" in section(Document("a", "", rank=1234567.0)).text()


def test_a_passage_in_a_script_without_spaces_is_not_empty():
    text = f"{'教' * 60}，Tom，Mitchell，Tom\xadMitchell，T.Mitchell，{'授' * 4000} 完"
    assert section(Document("a", text)).css_first("li p").text().startswith("教")

import pytest

from tracker.errors import RecordError
from tracker.text.html import MAX_TAGS, visible_text


def test_only_what_a_reader_sees():
    page = """<html><head><title>News</title><style>p {}</style></head><body><!-- note --><script>var a</script>
        <p>Cri<b>mea</b>   votes
        &amp; waits<br>today<div hidden>secret</div><span style="DISPLAY: none">secret</span>
        <table><tr><td>one<td>two</table>"""
    assert visible_text(page) == "News\nCrimea votes & waits\ntoday\none\ntwo"
    assert visible_text("") == ""


def test_endless_nesting_is_refused():
    with pytest.raises(RecordError, match="tags"):
        visible_text("<div>" * (MAX_TAGS + 1))

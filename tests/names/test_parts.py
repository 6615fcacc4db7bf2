import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tracker.errors import RecordError
from tracker.names.messages import Document, NameRequest
from tracker.names.parts import in_parts, joined


@settings(deadline=None, derandomize=True)
@given(st.lists(st.text(max_size=20).map(lambda text: text * 30), max_size=6), st.integers(200, 2000))
def test_parts_fit_and_join_to_the_request(texts, limit):
    request = NameRequest("Ann Lee", [Document(str(at), text, rank=1) for at, text in enumerate(texts)], "r", k=2)
    encoded = list(map(msgspec.json.encode, in_parts(request, limit)))
    assert max(map(len, encoded)) <= limit
    assert joined([msgspec.json.decode(each, type=NameRequest) for each in reversed(encoded)]) == request


def test_a_document_that_no_cut_makes_fit_is_refused():
    with pytest.raises(RecordError, match="document a doesn't fit"):
        in_parts(NameRequest("Ann Lee", [Document("a", "text", title="x" * 500)]), 300)

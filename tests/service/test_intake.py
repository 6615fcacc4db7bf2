import pytest

from tracker.service.intake import is_keyed_by


@pytest.mark.parametrize("key", [b"eu", b'"eu"', b'{"schema": null, "payload": "eu"}', b"\0\0\0\0\x07\x04eu"])
def test_a_serialiser_may_wrap_the_key(key):
    assert is_keyed_by(key, "eu")


@pytest.mark.parametrize("key", [None, b"", b"eu-1234", b'"eu-1234"', b"reuters", b"1234-eu"])
def test_a_key_that_only_contains_the_streams_name_would_spread_it_over_partitions(key):
    assert not is_keyed_by(key, "eu")

import pytest

from tracker.errors import UserError
from tracker.text.search import Search

CASES = [
    ("ADD-ONS", "All my add-ons are off", "my ons add up"),
    ("cafe", "Le CAFÉ est fermé", "cafeteria"),
    ("café", "cafe\u0301 noir", "caf e"),
    ("straße", "HAUPT STRASSE 5", "Strass"),
    ("istanbul", "İSTANBUL’da deprem", "istanbullu"),
    ("ОШИБКА", "Опять ошибка!", "ошибкам"),
    ("λογος", "Ο ΛΌΓΟΣ", "λογο"),
    ("地震", "东京发生地震了", "地面震动"),
    ("ログイン", "ﾛｸﾞｲﾝできません", "ロクイン"),
    ("로그인", "로그인이 안 됩니다", "로그 확인"),
    ("น้ำท่วม", "เกิดน้ำท่วมหนัก", "น้ำไม่ท่วม"),
    ("भूकंप", "दिल्ली में भूकंप आया", "भूक"),
    ("زلزال", "زِلْزَال قوي", "زلازل"),
    ("firefox", "Firefox™ hangs", "firefoxes"),
    ("🔥", "on fire🔥!", "on fire"),
    ("115.10", "since v. 115.10.0", "115.1 or 10"),
    ('"log in" fail*', "Log-in failed", "in the log: failed"),
    ("refund OR chargeback -spam", "a chargeback", "refund spam"),
    ("AND NOT (it's) :", "and it's not", "and its not"),
]


@pytest.mark.parametrize(("query", "hit", "miss"), CASES)
def test_a_search_finds_its_words_in_any_script(query, hit, miss):
    assert Search(query).matches(hit)
    assert not Search(query).matches(miss)


@pytest.mark.parametrize("query", ["", "*", '""', "-spam", "word " * 200])
def test_a_search_without_a_word_or_beyond_the_limit_is_refused(query):
    with pytest.raises(UserError):
        Search(query)

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tracker.config import load_config
from tracker.errors import UserError
from tracker.records import Text
from tracker.text import lexicon
from tracker.text.chunks import MAX_CHUNKS
from tracker.text.hashing import hash_strings


@pytest.mark.parametrize(
    ("text", "spelled"),
    [
        ("Ukraine's army, and the Ukrainians' homes", "Ukraine army Ukrainians homes"),
        ("Russia-Ukraine talks in Ebola-hit Guinea", "Russia Ukraine talks Ebola hit Guinea"),
        ("add-ons fail after sell-off and e-mail", "add-ons fail sell-off e-mail"),
        ("MH17 #qldflood COVID-19 66.0.3 0x80070005", "MH17 #qldflood COVID-19 66.0.3 0x80070005"),
        ("KB4023057 CVE-2021-44228 SEC_ERROR_UNKNOWN 5G", "KB4023057 CVE-2021-44228 SEC_ERROR_UNKNOWN 5G"),
        ("AT&T, S&P and C++ at O'Brien's", "AT&T S&P C++ O'Brien"),
        ("U.S.-led raid at 5 p.m. as WHO tells us who can't go", "U.S. led raid WHO tells go"),
        ("Fish &amp; chips &gt; <b>pie</b>", "Fish chips pie"),
        ("\x1b[32mdisk\x1b[0m failure\0", "disk failure"),
        ("wbbhw wcfwf t3w17 word0042", "wbbhw wcfwf t3w17 word0042"),
        ("Man dies in war over Los Angeles land sale", "Man dies war Los Angeles land sale"),
        ("Mali votes", "Mali votes"),
        ("The server is down, and I can't call anyone", "server down call"),
        ("GET /cart returned status 503 in 110 ms", "cart returned status 503"),
        ("A 502 again, error code: 1603, status=404 took=81", "502 error code 1603 status 404 took"),
        ("Paid $500 or 120% for order 48213 in 2014, 300 times", "Paid order times"),
        ("[req-4231ad43-b433-418d-a751-3e682f52d272] node web-7d9f8b6c5d-x2k4p", "req node web"),
        ("key X7K2-9QPL-4M2T on a4:5e:60:c1:ab:ff at fe80::1ff:fe23 in a3f9c2e", "key"),
        ("H5N1-hit A320-200 and 2FA", "H5N1 hit A320 2FA"),
        ("fire " + "a" * 63, "fire"),
    ],
)
def test_words_are_kept_as_written(default, text, spelled):
    assert default.spelled(text) == spelled


@pytest.mark.parametrize(
    "text",
    [
        "",
        "the and of",
        "😀🎉 ❤️",
        "https://example.com/a?b=c www.example.com bit.ly/abc pic.twitter.com/xyz",
        "RT @user: (@other) jane.doe@example.com josé@example.com",
        "12 1,000 3.5 $5bn 2nd 10km 5pm 17.07.2014 10.0.0.1 1.000.000 #12345",
        "d41d8cd98f00b204e9800998ecf8427e 550e8400-e29b-41d4-a716-446655440000 INC0012345 ORD-12345 a1b2c3d4x",
    ],
)
def test_texts_without_a_usable_word(default, text):
    assert default.spelled(text) == ""


@pytest.mark.parametrize(
    "forms",
    [
        ["Boston", "#Boston", "BOSTON", "boston's", "Boston’s", "“Boston”", "Ｂｏｓｔｏｎ", "Bos\u00adton"],
        ["U.S.", "US", "U.S", "u.s."],
        ["add-ons", "addons", "add-on", "Add‑Ons", "add-on's"],
        ["sanction", "Sanctions", "sanctioned"],
        ["COVID-19", "covid19", "#COVID19"],
        ["México", unicodedata.normalize("NFD", "México"), "Mexico"],
        ["землетрясение", "Землетрясения"],
    ],
)
def test_forms_of_one_word(default, forms):
    ids = [default.ids(form) for form in forms]
    assert len(ids[0]) == 1
    assert all(each == ids[0] for each in ids)


def test_typography_changes_nothing(default):
    plain = "Zürich's café isn't open: \"Hong Kong\" protests - see http://example.com now"
    fancy = "Zürich’s café isn’t open: “Hong Kong” protests — see http://example.com now".replace(" ", "\u00a0")
    assert default.tokens(unicodedata.normalize("NFD", fancy)) == default.tokens(plain)


def test_sentence_starts_and_phrases(default):
    (tokens,) = default.tokens("Protests in Hong Kong, Macau. U.S. Senate meets Mr. Smith\nRain #Boston")
    assert [token[0] for token in tokens if token[3]] == ["Protests", "U.S.", "Rain"]
    assert [token[0] for token in tokens if token[4]] == ["Kong", "Senate", "meets"]
    assert [token[0] for token in tokens if not token[2]] == ["meets"]


@pytest.mark.parametrize(
    ("text", "spelled"),
    [
        ("北京发生地震，http://t.cn/abc iPhone手机", "北京 发生 地震 iPhone 手机"),
        ("新冠疫苗在武汉的医院", "新冠 疫苗 武汉 医院"),
        ("東京で地震が発生しました。スマートフォン", "東京 地震 発生 スマートフォン"),
        ("น้ำท่วมหนักที่กรุงเทพมหานคร", "น้ำ ท่วม หนัก กรุงเทพมหานคร"),
        ("서울에서 지진이", "서울 지진"),
        ("दिल्ली में भूकंप के झटके", "दिल्ली भूकंप झटके"),
        ("زلزال قوي في اليابان", "زلزال قوي اليابان"),
        ("В Москве было сильное землетрясение", "Москве сильное землетрясение"),
        ("El sismo no provocó daños en la costa de Costa Rica", "sismo provocó daños costa Costa Rica"),
        ("¿Cómo recuperar marcadores?", "recuperar marcadores"),
        ("Die Polizei ist mit dem Auto in Berlin", "Polizei Auto Berlin"),
        ("L'avion est tombé dans l'océan", "avion tombé océan"),
        ("Poliisi ja pelastuslaitos ovat EU:ssa", "Poliisi pelastuslaitos EU"),
    ],
)
def test_other_languages_on_default_settings(default, text, spelled):
    assert default.spelled(text) == spelled


def test_a_name_is_one_word_in_a_mixed_feed(default):
    assert default.ids("El terremoto de Guatemala")[-1] == default.ids("The earthquake in Guatemala")[-1]


@pytest.mark.parametrize("forms", [("Helsinki", "Helsingissä"), ("Marin", "Marinin"), ("hallitus", "hallituksen")])
def test_finnish_gets_its_stemmer_unasked(default, forms):
    one, other = (default.ids(f"{form} ei ole") for form in forms)
    assert one == other != []


def test_a_configured_or_declared_language_gets_its_stop_words_and_stemmer(default, reading):
    assert default.spelled("die Häuser") == "die Häuser"
    assert default.ids(Text("die Häuser", language="de-AT")) == default.ids(Text("Haus", language="DE"))
    assert default.spelled(Text("the house", language="und")) == "house"
    assert reading(language="de").ids("die Häuser") == default.ids(Text("Haus", language="de"))
    both = reading(language=("en", "es"))
    assert both.ids("los niños de la escuela") == both.ids("el niño en las escuelas")
    assert both.ids("the schools") == default.ids("school")


def test_an_unknown_language_gets_the_valid_ones():
    with pytest.raises(UserError, match=r"text\.language.*'english'.* de, .* fi, "):
        load_config(overrides={"text.language": "english"})


def test_ignored_words_go_in_every_form_and_leave_the_version(default, reading):
    ignoring = reading(ignore=("Firefox", "crash", "Helsinki"))
    (tokens,) = ignoring.tokens("Mozilla firefox's window crashes")
    assert [(token[0], token[4]) for token in tokens] == [("Mozilla", False), ("window", False)]
    assert ignoring.spelled("Helsingissä ei ole lunta") == "lunta"
    assert ignoring.analyzer.version == default.analyzer.version != reading(stemming=False).analyzer.version


@pytest.mark.parametrize("pattern", ["1*.*", "v1??.*", r"\d+\.\d+\.\d+", "^1[0-9.]+"])
def test_a_pattern_is_ignored(reading, pattern):
    assert (
        reading(ignore=(pattern, "CRASH*")).spelled("v115.0.2 crashes, 128.0.1 hangs with 1Password")
        == "hangs 1Password"
    )


@pytest.mark.parametrize("pattern", ["version *", r"(\d+"])
def test_a_pattern_that_can_match_nothing_is_refused(pattern):
    with pytest.raises(UserError, match="ignore"):
        load_config(overrides={"text.ignore": [pattern]})


def test_a_long_text_is_read_up_to_the_limit(default):
    words = default.analyzer.analyze([Text("fire " * 100_000), Text("aa,bb," * 40_000), Text("flood")])
    assert words.starts.tolist() == [0, MAX_CHUNKS, MAX_CHUNKS * 3 // 2, MAX_CHUNKS * 3 // 2 + 1]


def test_the_cache_is_bounded_and_changes_nothing(default, reading, monkeypatch):
    monkeypatch.setattr(lexicon, "_MAX_SLOTS", 2**17)
    monkeypatch.setattr("tracker.text.analyzer.MAX_ENTRIES", 30_000)
    small, sample = reading(), "Poliisi ja pelastuslaitos ovat Helsingissä"
    for batch in range(4):
        endless = [" ".join(f"w{batch}x{text * 100 + word}" for word in range(100)) for text in range(200)]
        assert small.tokens(sample, *endless, sample)[::201] == default.tokens(sample, sample)
        assert small.analyzer._lexicon.size < 50_000


fragments = st.sampled_from(
    [*" \n\0.-'#@&:/(<", "ja ", "the ", "ä", "\u0301", "中", "ก", "ー", "Re", "3", "s", "on", "\ud83d"]
)
any_texts = st.lists(st.text() | st.lists(fragments, max_size=20).map("".join), max_size=6)


@pytest.mark.property
@settings(max_examples=300, deadline=None, derandomize=True)
@given(any_texts)
def test_any_texts_give_the_same_words_together_as_alone(default, texts):
    together = default.tokens(*texts)
    assert together == [default.tokens(text)[0] for text in texts]
    assert all(spelling and word for tokens in together for spelling, word, *_ in tokens)


def test_hashes_are_stable_and_distinct():
    assert hash_strings(["topic"]).tolist() == [10760587245686300986]
    strings = ["", "a\0b", "\ud800", *map(str, range(100_000))]
    assert len(set(hash_strings(strings).tolist()) - {0}) == len(strings)


def test_the_gaps_in_a_path_vote_for_no_language(default):
    question = "No entiendo bien qué carpeta contiene el perfil"
    assert default.spelled(question + r" C:\12\34\Datos\56\Datos\78\Datos\90\Datos\1").startswith(
        default.spelled(question)
    )


def test_a_text_is_cut_in_rounds_that_change_nothing(default, reading, monkeypatch):
    monkeypatch.setattr("tracker.text.analyzer._CUTS", 2)
    text = 'Storm hits New York. "Stay home,"  says 42 the\n\nMayor of New York - Bill de Blasio'
    assert reading().tokens(text, "", text) == default.tokens(text, "", text)

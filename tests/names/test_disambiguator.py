import re
import unicodedata
from random import Random
from typing import get_args

import pytest
import Stemmer
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.names.people import NAME, PHRASES, documents, groups, true_groups
from tracker.config.names import Method, NamesConfig
from tracker.errors import RecordError
from tracker.names.disambiguator import Disambiguator
from tracker.names.messages import Document

METHODS = get_args(Method)
THREE = {"professor": 12, "musician": 6, "minister": 4}


@pytest.fixture(scope="module")
def people():
    disambiguator = Disambiguator()
    return lambda given, name=NAME, **options: disambiguator.people(name, given, NamesConfig(**options)).clusters


@pytest.mark.parametrize(
    "counts", [THREE, {"professor": 60, "musician": 1, "minister": 1}, {"musician": 30}, {"musician": 2, "minister": 2}]
)
def test_auto_finds_how_many_people_there_are(people, counts):
    assert groups(people(documents(counts))) == true_groups(counts)


@pytest.mark.parametrize("method", METHODS[1:])
@pytest.mark.parametrize("k", [2, None])
def test_the_papers_methods_part_two_clear_people_from_most_starts(people, method, k):
    counts = {"professor": 10, "minister": 10}
    found = [groups(people(documents(counts), method=method, k=k, svd_rank=2, seed=seed)) for seed in range(9)]
    assert found.count(true_groups(counts)) >= 4


@pytest.mark.parametrize("k", [1, 2, 5])
def test_auto_takes_k(people, k):
    assert len(people(documents(THREE), k=k)) == k


@pytest.mark.parametrize("method", METHODS)
class TestEveryMethod:
    def test_one_document(self, people, method):
        assert groups(people([Document("a", "Tom Mitchell sings")], method=method)) == {frozenset("a")}

    @pytest.mark.parametrize("k", [None, 3])
    def test_identical_documents_are_one_person(self, people, method, k):
        copies = [Document(each, "Tom Mitchell plays the banjo") for each in "abcde"]
        assert groups(people(copies, method=method, k=k)) == {frozenset("abcde")}

    @pytest.mark.parametrize("k", [50, 10**30])
    def test_k_above_the_number_of_documents(self, people, method, k):
        counts = dict.fromkeys(PHRASES, 1)
        assert groups(people(documents(counts), method=method, k=k)) == true_groups(counts)

    def test_earlier_names_leave_no_trace(self, people, method):
        given = documents(THREE)
        alone = Disambiguator().people(NAME, given, NamesConfig(method=method)).clusters
        people([replace(each, text=" ".join(each.text.upper().split()[::-1])) for each in given], "Ella Varga")
        assert people(given, method=method) == alone


WORDS = st.sampled_from(["Tom", "Mitchell", "Mitchell,", "T.", "the", "jazz", "a@b.co", "1999", "\n", "東京", "zqxq"])
TEXTS = st.lists(WORDS | st.text(max_size=5), max_size=12).map(" ".join)


@pytest.mark.property
@settings(max_examples=120, deadline=None, derandomize=True)
@given(
    st.just(NAME) | st.text(min_size=1, max_size=8),
    st.lists(st.tuples(TEXTS, st.none() | TEXTS, st.none() | st.lists(TEXTS, max_size=2)), max_size=6),
    st.sampled_from(METHODS),
    st.none() | st.integers(1, 8),
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_every_document_is_in_exactly_one_cluster(people, name, contents, method, k):
    given = [
        Document(str(number), text, url=title, title=title, authors=authors)
        for number, (text, title, authors) in enumerate(contents)
    ]
    clusters = people(given, name, method=method, k=k)
    assert sorted(each for cluster in clusters for each in cluster.documents) == [each.id for each in given]
    assert all(cluster.documents and cluster.label for cluster in clusters)


def test_an_empty_page_is_nobodys(people):
    given = [*documents({"musician": 20}), Document("x", ""), Document("y", ""), Document("z", "Tom Mitchell, and")]
    assert groups(people(given)) == true_groups({"musician": 20}) | set(map(frozenset, "xyz"))


@pytest.mark.parametrize(
    "asked", ["Jose Nunez", "Núñez, José", "JOSÉ_NÚÑEZ", unicodedata.normalize("NFD", "José Núñez")]
)
def test_any_way_of_writing_the_name_gives_the_same_people(people, asked):
    given = documents(THREE, "José Núñez")
    assert people(given, asked) == people(given, "José Núñez")


def test_letter_case_does_not_matter(people):
    given = documents(THREE, seed=3)
    assert groups(people([replace(each, text=each.text.lower()) for each in given])) == groups(people(given))


def test_the_words_near_the_name_decide(people):
    """Each page says far more about something else, a long way off."""
    elsewhere = [" ".join(PHRASES["minister"]) * 40, "Cheap flights and hotel bookings to sunny beaches. " * 100]
    counts = {"professor": 8, "musician": 8}
    pages = [
        replace(each, text=f"{'- ' * 400}{elsewhere[number % 2]}{'- ' * 900}{each.text}")
        for number, each in enumerate(documents(counts))
    ]
    assert groups(people(pages)) == true_groups(counts)


def test_a_byline_makes_no_one_a_co_author(people):
    stories = ["won the marathon", "opened a bakery", "was jailed for fraud", "conducts an opera", "breeds alpacas"]
    pages = [Document(story, f"{NAME} {story}") for story in stories]
    assert people([replace(each, authors=["Ines Okonkwo"]) for each in pages]) == people(pages)


def test_co_authors_link_papers(people):
    titles = ["Sorting networks", "Protein folding", "Tax policy", "Glacier melt", "Baroque opera", "Soil bacteria"]
    teams = {"a": ["Ines Okonkwo", "Pavel Dvorak"], "b": ["Yuki Hoshino", "Lars Ekdahl"]}
    papers = [
        Document(f"{team}-{number}", titles.pop(), authors=["J. Lee", *authors])
        for team, authors in teams.items()
        for number in range(3)
    ]
    assert groups(people(papers, "J Lee")) == true_groups({"a": 3, "b": 3})


@pytest.mark.parametrize("method", ["auto", "nmf"])
def test_labels_are_the_persons_own_words_as_written(people, method):
    for cluster in people(documents(THREE), method=method, k=3):
        own = " ".join(phrase for each in cluster.documents for phrase in PHRASES[each.partition("-")[0]])
        assert cluster.label == ", ".join(cluster.keywords[:3])
        assert len(cluster.keywords) >= 3 and all(keyword in own for keyword in cluster.keywords)


@pytest.mark.parametrize("method", ["auto", "kmeans"])
def test_labels_hold_no_address_or_phone_number(people, method):
    text = "Tom Mitchell, banjo: secret.mitchell@hidden.org private@mitchell.org +1 412-268-2611 tel4122682611 x2611"
    given = [Document(n, f"{text} {'.' * n}", url="http://a.org/?to=secret@hidden.org", title=text) for n in range(3)]
    (cluster,) = people(given, method=method, k=1)
    assert cluster.keywords == ["banjo"]


def test_too_many_documents_are_refused(people):
    with pytest.raises(RecordError, match=r"22 documents .* names.max_documents \(21\)"):
        people(documents(THREE), max_documents=21)


def test_one_sites_template_does_not_make_one_person(people):
    header, footer = (
        "Home | News | Events | Directory | Login",
        "Copyright Lakeside Gazette. Privacy policy. Contact us.",
    )
    pages = [
        replace(each, text=f"{header}\n{each.text}\n{footer}", url=f"https://lakeside-gazette.example/story/{number}")
        for number, each in enumerate(documents(THREE))
    ]
    assert groups(people(pages)) == true_groups(THREE)


@pytest.mark.parametrize("counts", [{"musician": 30}, {"professor": 30, "minister": 2}])
def test_long_documents_that_are_nearly_the_same_are_one_person(people, counts):
    random = Random(0)
    pages = [
        Document(f"{person}-{number}", f"{NAME} {'. '.join(random.choices(PHRASES[person], k=60))}")
        for person, count in counts.items()
        for number in range(count)
    ]
    assert groups(people(pages)) == true_groups(counts)


def test_stemmed_text_gives_the_same_people(people):
    stems = Stemmer.Stemmer("en").stemWords
    given = [
        replace(each, text=" ".join(stems(re.findall(r"\w+", each.text.lower()))))
        for each in documents(THREE, "Tony Kennedy")
    ]
    assert groups(people(given, "Tony Kennedy")) == true_groups(THREE)

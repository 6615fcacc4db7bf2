from tests.feeds import NEW, STANDING, started


def test_a_text_that_matches_no_topic_still_gets_the_nearest():
    feed = started()
    feed.mix_in(f"OAuth2 {feed.about(NEW, 4, 1)}" for _ in range(8))
    (birth,) = feed.of_kind("emerged")
    weighed = feed.tracker.weigh("OAuth failure")
    assert weighed.topic is None
    assert [(each.topic, each.state) for each in weighed.nearest] == [(birth.data.topic, "live")]
    assert 0 < weighed.nearest[0].score < 1
    assert feed.tracker.weigh("unheard words").nearest == feed.tracker.weigh("").nearest == []


def test_the_nearest_come_in_order_under_their_names():
    tracker = started().tracker
    first, second = (tracker.weigh(" ".join(words)).topic for words in STANDING[:2])
    tracker.rename(second, "Billing")
    nearest = tracker.weigh(" ".join(STANDING[0][:6] + STANDING[1][:3])).nearest
    assert [each.topic for each in nearest] == [first, second]
    assert nearest[0].score > nearest[1].score
    assert nearest[1].label == "Billing"


def test_a_list_is_weighed_as_its_texts_are():
    tracker, texts = started().tracker, [" ".join(STANDING[0]), {"text": "unheard words", "id": "a"}]
    assert tracker.weigh(texts) == [tracker.weigh(text) for text in texts]
    assert tracker.weigh([]) == []

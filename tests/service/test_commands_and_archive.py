"""Commands and the archive on real Kafka."""

from contextlib import closing, suppress

import pytest
import zstandard

from tests.broker import wait_until
from tests.deployment import as_published, ticket_texts
from tests.topics.test_curation import stored
from tracker import Text, Tracker, Update, UserError
from tracker.archive.messages import PastEventsQuery, TextsQuery
from tracker.archive.remote import Remote
from tracker.commands import AddWatch, Erase, Merge, Mute, Receipt, Rename
from tracker.errors import UnavailableError
from tracker.kafka.clients import Clients
from tracker.kafka.state import StateReader
from tracker.service.state.admin import StateAdmin

STREAM = "stream-0"
TEXTS = ticket_texts(1500)


def remote(daemon):
    return Remote(f"http://127.0.0.1:{daemon.port}")


def command(daemon, given):
    return remote(daemon).post("commands", given, Receipt)


def archived(daemon, stream=STREAM):
    texts, cursor = [], None
    with suppress(UserError):  # no text yet
        while not texts or cursor:
            page = remote(daemon).texts(TextsQuery(stream=stream, order="oldest", limit=1000, cursor=cursor))
            texts, cursor = texts + page.texts, page.cursor
    return texts


def assert_archive_has(daemon, texts, update):
    """Each text once, in its place, with its last assignment."""
    last = {each.id: each.topic for each in update.assignments}
    expected = [(text.id, position, last[text.id]) for position, text in enumerate(texts, 1)]

    def listed():
        return [(each.id, each.position, each.assigned) for each in archived(daemon, texts[0].stream)]

    with suppress(AssertionError):
        wait_until(lambda: listed() == expected, 30)
    assert listed() == expected


def test_commands_and_a_postgresql_archive_come_through_a_kill_exactly_once(deployment, postgres, postgres_url):
    deployment.settings |= {"archive.enabled": True, "archive.url": postgres_url, "kafka.batch_size": 100}
    reference, whole = Tracker(deployment.config()), Update([], [])

    def expect(update):
        whole.events += update.events
        whole.assignments += update.assignments
        return update.events

    first = deployment.start().wait_for("active")
    deployment.send(TEXTS[:900])
    expect(reference.feed(TEXTS[:900]))
    one, other, third = (topic.id for topic in reference.topics()[:3])
    # Nothing waits for the texts to be read: the commands do.
    for given in (Rename(one, "Logins"), Merge(other, one), Mute(third), AddWatch("refunds", "refund*", [], True)):
        assert command(first, given).events == expect(reference.apply(given))
    with deployment.running() as second:
        with pytest.raises(UnavailableError, match="standby"):
            command(second, Mute(one))
        postgres.stop()
        try:
            deployment.send(TEXTS[900:1200])
            deployment.catch_up()
        finally:
            postgres.start()
        deployment.send(TEXTS[1200:])
        first.kill()
        expect(reference.feed(TEXTS[900:]))
        assert_archive_has(second, TEXTS, whole)
        assert command(second, Merge(other, one)).events == []
        assert remote(second).events(PastEventsQuery(limit=1000)).events == whole.events
        assert second.metric("tracker_divergences_total") == 0
    assert deployment.published() == as_published(whole)


def test_an_erased_author_is_in_no_saved_state_and_comes_back_with_no_rebuild_or_backup(deployment, tmp_path):
    secret = [Text(f"Zanzibar quokka {word}", word, TEXTS[700].timestamp, STREAM, "ann") for word in ("kiln", "yurt")]
    later = Text("Ann writes again", "later", TEXTS[700].timestamp, STREAM, "ann")
    deployment.settings |= {"archive.enabled": True, "watches.q": "quokka", "watches.q.every_hit": True}

    def assert_is_gone(daemon):
        wait_until(lambda: not command(daemon, AddWatch("any", "command")).archive_pending)
        assert [each.id for each in archived(daemon)] == [each.id for each in (*TEXTS[:700], later)]
        for path in ("/api/events?limit=1000", "/api/archive/events?limit=1000", "/api/overview"):
            status, body = daemon.get(path)
            assert status == 200 and "Zanzibar" not in body

    with deployment.running({"archive.url": f"sqlite:///{tmp_path}/first.sqlite"}) as daemon:
        deployment.send([*TEXTS[:700], *secret])
        wait_until(lambda: "Zanzibar" in daemon.get("/api/archive/events?limit=1000")[1], 30)
        with StateAdmin.open(deployment.config()) as admin:
            backup = admin.export()
        receipt = command(daemon, Erase(authors=["ann"]))
        assert (receipt.erased, receipt.archive_pending) == (2, False)
        deployment.send([later])
        assert_is_gone(daemon)
        with closing(StateReader(Clients(deployment.config().kafka))) as reader:
            journal = reader.read(0).journal
        assert b"Zanzibar" not in zstandard.ZstdDecompressor().stream_reader(journal, read_across_frames=True).read()
        assert not [path for path in tmp_path.glob("first.sqlite*") if b"anzibar" in path.read_bytes()]
    with deployment.running({"archive.url": f"sqlite:///{tmp_path}/rebuilt.sqlite"}) as daemon:
        assert_is_gone(daemon)

    with StateAdmin.open(deployment.config()) as admin:
        assert b"anzibar" in stored(Tracker.from_checkpoint(backup, deployment.config()))
        admin.replace(backup, announce=True, rewind=False)
        assert b"anzibar" not in stored(Tracker.from_checkpoint(admin.export(), deployment.config()))
        admin.replace(None, announce=True, rewind=True)
        with deployment.running({"archive.enabled": False}):
            deployment.catch_up()
        tracker = Tracker.from_checkpoint(admin.export(), deployment.config())
    assert tracker.streams[STREAM].position == 701 and b"anzibar" not in stored(tracker)


def test_streams_on_several_partitions_get_their_commands_and_one_private_archive(deployment, state_home):
    texts = ticket_texts(1400, streams=2)
    deployment.settings |= {"archive.enabled": True, "kafka.keyed_by_stream": True, "kafka.partitions": 3}
    deployment.send(texts)
    with deployment.running() as daemon:
        update = Tracker().feed(texts)
        for stream in ("stream-0", "stream-1"):
            assert_archive_has(daemon, [text for text in texts if text.stream == stream], update)
        with pytest.raises(UserError, match="several streams"):
            command(daemon, Mute(1))
        assert [event.data.stream for event in command(daemon, Mute(1, stream="stream-1")).events] == ["stream-1"]
        assert command(daemon, Erase([texts[0].id, texts[1].id])).erased == 2
        assert [len(archived(daemon, stream)) for stream in ("stream-0", "stream-1")] == [699, 699]
    (path,) = state_home.glob(f"topic-tracker/{deployment.settings['kafka.group_id']}-*.sqlite")
    assert path.stat().st_mode & 0o077 == 0


def test_the_daemon_tracks_where_no_archive_can_be_written_and_fills_it_later(deployment, tmp_path):
    (blocked := tmp_path / "blocked").touch()  # as on a read-only disk, no file can be made under it
    settings = {"archive.enabled": True, "archive.url": f"sqlite:///{blocked}/archive.sqlite", "kafka.start": "latest"}
    deployment.send(TEXTS[:10])
    with deployment.running(settings) as daemon:
        deployment.send(TEXTS[10:20])
        deployment.catch_up()
        assert daemon.get("/api/texts")[0] == 503
        blocked.unlink()
        assert_archive_has(daemon, TEXTS[10:20], Tracker().feed(TEXTS[10:20]))

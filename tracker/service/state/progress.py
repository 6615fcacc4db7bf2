"""How far a model has read, also where its input topic is made anew, or analyze-workers are added or taken away."""

from kafka import TopicPartition

from tracker.kafka.clients import Clients
from tracker.kafka.membership import Share
from tracker.kafka.offsets import began_after, is_another_topic
from tracker.kafka.reading import KafkaRecord
from tracker.kafka.state import Head, Place
from tracker.service.intake import origin_of


def resume(head: Head, share: Share, clients: Clients) -> None:
    """Move the head to the daemon's input, and set where the share's reading goes on."""
    topics, topic = clients.config.topics, clients.config.daemon_input
    place, is_ahead_of_group = Place(head.input_id, head.offsets), False
    if (head.input, topic) == (topics.texts, topics.analyzed):
        head.texts, place, share.reads_all = place, Place(), True
    elif (head.input, topic) == (topics.analyzed, topics.texts):
        head.texts, place, is_ahead_of_group = None, head.texts or Place(), True
    elif head.input != topic:
        place = Place()
    offsets = {TopicPartition(topic, number): offset for number, offset in place.offsets.items()}
    # A broker forgets a group's offsets in a topic that is deleted, as it does those that expire.
    is_in_doubt = not place.topic_id and not share.committed
    if is_another_topic(place.topic_id, share.topic_id) or (
        is_in_doubt and began_after(clients, offsets, head.saved_at)
    ):
        share.note_new_topic()
        offsets = {}
    share.fetched = share.fetched | offsets if is_ahead_of_group else offsets | share.fetched
    if not offsets:
        head.began = {}
    head.input, head.input_id = topic, share.topic_id
    head.offsets = {partition.partition: offset for partition, offset in offsets.items()}


def advance(head: Head, record: KafkaRecord) -> bool:
    """Note an analyze-worker's record as read. False if the model has had its text, as from the texts topic itself."""
    if not (origin := origin_of(record)):
        return True
    topic_id, offset = origin
    if not head.texts or is_another_topic(head.texts.topic_id, topic_id):
        head.texts = Place()
    # Without an id, a low offset may be a new topic's.
    if topic_id and offset < head.texts.offsets.get(record.partition, 0):
        return False
    head.texts.topic_id, head.texts.offsets[record.partition] = topic_id, offset + 1
    return True

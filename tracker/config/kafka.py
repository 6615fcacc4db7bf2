"""Settings of the Kafka clients."""

from tracker.config.values import Section


class KafkaConfig(Section, frozen=True):
    pass

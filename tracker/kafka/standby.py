"""The assignor that gives one member all partitions, so that the others stand by."""

from collections.abc import Iterable
from typing import Any

from kafka.coordinator.assignors.range import RangePartitionAssignor
from kafka.protocol.consumer.metadata import ConsumerProtocolAssignment, ConsumerProtocolSubscription


class StandbyAssignor(RangePartitionAssignor):  # type: ignore[misc]
    """The member that held the partitions last keeps them, since it has the model in memory."""

    name = "tracker-standby"

    def __init__(self) -> None:
        self._held_in_generation = 0

    def metadata(self, topics: Iterable[str]) -> Any:
        return ConsumerProtocolSubscription(self.version, list(topics), self._held_in_generation.to_bytes(4))

    def assign(self, cluster: Any, members: list[Any]) -> dict[str, Any]:
        active = max(members, key=lambda member: (int.from_bytes(member.metadata.user_data), member.member_id))
        nothing = {member.member_id: ConsumerProtocolAssignment(self.version, [], b"") for member in members}
        return nothing | dict(super().assign(cluster, [active]))

    def on_assignment(self, assignment: Any, generation: int) -> None:
        self._held_in_generation = generation if assignment.partitions() else 0

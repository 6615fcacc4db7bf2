"""Settings of the archive of texts."""

import re
from typing import Annotated

from tracker.config.values import Duration, Secret, Section, doc


class ArchiveConfig(Section, frozen=True):
    enabled: Annotated[bool, doc("Keep whole texts, for those who can read the dashboard to list and search.")] = True
    url: Annotated[
        Secret,
        doc("The daemon's database: postgresql://USER:PASSWORD@HOST/NAME, sqlite:///PATH, or file:PATH of a URL."),
    ] = Secret("")
    max_age: Annotated[Duration, doc("The daemon deletes a text this long after it was archived.")] = Duration("90d")
    max_megabytes: Annotated[int, doc("Above this size, the daemon deletes the oldest texts.", ge=1)] = 2000

    def __post_init__(self) -> None:
        if self.url and not re.match(r"postgres(ql)?(\+psycopg)?://|sqlite:///.", self.url.reveal()):
            raise ValueError("url: must start with postgresql:// or sqlite:///")
        if not self.max_age.seconds:
            raise ValueError("max_age: must be above 0. To keep no texts, set archive.enabled to false")

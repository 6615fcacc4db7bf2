"""The one page, in its two forms: the live dashboard, and the report that carries its data."""

import re
from base64 import b64encode
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from html import escape
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING

import msgspec

from tracker.api import Tracker
from tracker.records import ALARM_KINDS
from tracker.storage.atomic import replacing
from tracker.web.answers import ProcessStatus, TopicDetail
from tracker.web.carried import archive_blocks, safe_json
from tracker.web.snapshot import Snapshot, version_of

if TYPE_CHECKING:
    from tracker.archive.store import Archive

_STATIC = Path(__file__).with_name("static")
_IMPORT = re.compile(r'^import [^;]+ from "\./([\w.]+)";\n', re.MULTILINE)
_END = b"</body>\n</html>\n"


@cache
def dashboard() -> bytes:
    return _shell("Topic tracker", connect="'self'") + _END


def write_report(tracker: Tracker, path: Path, title: str = "Topic report", archive: "Archive | None" = None) -> None:
    with replacing(path) as file:
        file.write(_shell(title, connect="'none'"))
        file.writelines(_data_blocks(tracker, archive))
        file.write(_END)


def _data_blocks(tracker: Tracker, archive: "Archive | None") -> Iterator[bytes]:
    """What the API would answer, in blocks that the page parses only when it needs them."""
    read = {name: stream.position for name, stream in sorted(tracker.streams.items())}
    versions = {name: version_of(stream) for name, stream in tracker.streams.items()}
    yield _block("status", ProcessStatus("finished", None, read, versions, archive=archive is not None))
    yield _block("streams", list(read))
    sizes = archive.streams() if archive else {}
    for index, name in enumerate(read):
        snapshot = Snapshot(tracker, tracker.streams[name])
        yield _block(f"overview-{index}", msgspec.Raw(snapshot.overview))
        yield _block(f"topics-{index}", {topic: _shortened(snapshot.detail(topic)) for topic in snapshot.topics})
        if archive:
            for kind, value in archive_blocks(archive, sizes, name, snapshot.alarms()).items():
                yield _block(f"{kind}-{index}", value)


def _shortened(detail: TopicDetail) -> TopicDetail:
    """Without the examples that the page doesn't show, which are half of the size."""
    replace = msgspec.structs.replace
    events = [
        replace(
            event, data=replace(event.data, headline=None, examples=event.data.examples * (event.kind in ALARM_KINDS))
        )
        for event in detail.events
    ]
    return replace(detail, events=events)


def _block(name: str, value: object) -> bytes:
    return b'<script type="application/json" id="data-%s">%s</script>\n' % (name.encode(), safe_json(value))


def _shell(title: str, connect: str) -> bytes:
    style = "".join(path.read_text("utf-8") for path in sorted(_STATIC.glob("*.css")))
    script = _bundle("main.js", set())
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; img-src data:; "
        f"connect-src {connect}; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    template = Template((_STATIC / "page.html").read_text("utf-8"))
    return template.substitute(title=escape(title), policy=policy, style=style, script=script).encode(errors="replace")


def _bundle(module: str, done: set[str]) -> str:
    """A module after those that it imports, as one script: a page opened from a file can't load modules."""
    if module in done:
        return ""
    done.add(module)
    source = (_STATIC / module).read_text("utf-8")
    return "".join(_bundle(imported, done) for imported in _IMPORT.findall(source)) + _IMPORT.sub("", source)


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"

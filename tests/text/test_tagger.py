from importlib.util import find_spec

import pytest

from tracker.errors import UserError
from tracker.records import Text

pytestmark = pytest.mark.xdist_group("spacy")
needs_model = pytest.mark.skipif(not find_spec("en_core_web_sm"), reason="run: python -m spacy download en_core_web_sm")

NEWS = "Angela Merkel quickly visited the old harbour of Hong Kong on Monday."


@needs_model
def test_parts_of_speech(reading):
    nouns = reading(features="pos")
    (tokens,) = nouns.tokens(NEWS)
    assert [token[0] for token in tokens] == ["Angela", "Merkel", "harbour", "Hong", "Kong", "Monday"]
    assert [token[0] for token in tokens if token[4]] == ["Merkel", "Kong"]
    assert nouns.tokens("", NEWS, "\n")[1] == tokens


@needs_model
def test_entities_from_a_worker_need_no_model(reading):
    (selected,) = reading(features="entities").analyzer.select([Text(NEWS)])
    daemon = reading(features="entities", spacy_model="absent")
    assert daemon.spelled(Text(NEWS, selected=selected)) == "Angela Merkel Hong Kong"


def test_a_missing_model_gives_the_command_that_installs_it(reading):
    with pytest.raises(UserError, match="python -m spacy download xx_absent"):
        reading(features="pos", spacy_model="xx_absent").spelled(NEWS)

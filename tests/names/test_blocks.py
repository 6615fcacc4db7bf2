import numpy as np
import pytest

from tests.names.people import documents, groups, true_groups
from tracker.config.names import NamesConfig
from tracker.names import auto
from tracker.names.disambiguator import Disambiguator

COUNTS = {"professor": 150, "musician": 45, "minister": 5}


@pytest.mark.parametrize("k", [None, 3])
def test_a_person_who_fills_several_blocks_is_whole(monkeypatch, k):
    sizes, gather = [], auto.gather
    monkeypatch.setattr(auto, "BLOCK_DOCUMENTS", 60)
    monkeypatch.setattr(auto, "gather", lambda chosen, *rest: sizes.append(len(chosen)) or gather(chosen, *rest))
    found = Disambiguator().people("Tom Mitchell", documents(COUNTS), NamesConfig(k=k))
    assert groups(found.clusters) == true_groups(COUNTS)
    assert np.max(sizes) <= 60

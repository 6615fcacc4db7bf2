import math

import numpy as np
import pytest
import wordfreq

from tracker.names.background import UNKNOWN, rarity


@pytest.mark.property
def test_rarities_equal_wordfreqs():
    listed = wordfreq.get_frequency_dict("en")
    words = [*list(listed)[::97], "zqxqzqxq", ""]
    prose, anywhere = rarity(words)
    assert prose == pytest.approx([min(-math.log(listed.get(word, 1e-30)), UNKNOWN) for word in words])
    assert np.all(anywhere <= prose) and anywhere[-1] == UNKNOWN


def test_a_word_is_as_common_as_in_the_language_that_uses_it_most():
    assert rarity(["hallitus"], ["fi", "xx"])[0, 0] == pytest.approx(
        -math.log(wordfreq.get_frequency_dict("fi")["hallitus"])
    )

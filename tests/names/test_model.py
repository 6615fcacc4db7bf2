import numpy as np

from tracker.names.model import shipped_model


def test_long_rows_in_slices_give_what_they_do_whole():
    network = shipped_model().context
    cues = np.random.default_rng(0).normal(size=(network.direct.shape[1], 20_000)).astype(np.float32)
    np.testing.assert_allclose(network.log_odds(list(cues)), network(cues)[0], atol=1e-4)

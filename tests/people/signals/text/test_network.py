import numpy as np

from training.gradient_descent import Settings, fit_network


def test_a_network_learns_to_find_one_token_among_many() -> None:
    random = np.random.default_rng(0)
    texts = [random.normal(size=(random.integers(3, 30), 8)).astype(np.float32) for _ in range(900)]
    targets = (random.random((len(texts), 1)) < 0.5).astype(np.float32)
    for tokens, [present] in zip(texts, targets, strict=True):
        tokens[random.integers(len(tokens)), 0] += 8 * present

    settings = Settings(epochs=15, dropout=0, decay=0)
    network = fit_network(texts[:800], targets[:800], settings, seed=0)

    found = np.array([network.log_odds(tokens) > 0 for tokens in texts[800:]])
    assert (found == targets[800:]).mean() > 0.95

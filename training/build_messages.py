"""Rebuilds the model of messages that precedents use: `python -m training.build_messages`.

`messages/LANGUAGE-decisions.txt` has messages that call for a decision, and `-chores.txt` others,
one a line. All are made up, model-written and model-labelled.
"""

from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.preprocessing import normalize

from sync_hermes.core.language.embedder import DIMENSIONS, Embedder
from sync_hermes.core.language.terms import terms_of
from sync_hermes.people.precedents import messages

INVERSE_PENALTY = 10.0
STOP_WORD_SHARE = 0.03  # A term in this share of one language's messages is a stop word.
FORMS = ("Should I {}?", "Should we {}?", "Do we {}?")


def form_directions(orders: list[str]) -> list[np.ndarray]:
    """Returns the direction in which each form of question moves an embedding, on average."""
    bare = [order[0].lower() + order[1:].rstrip(".?") for order in orders]
    plain = Embedder().embed(bare)
    asked = [Embedder().embed([form.format(one) for one in bare]) for form in FORMS]
    return [(its - (its * plain).sum(axis=1, keepdims=True) * plain).mean(axis=0) for its in asked]


def main() -> None:
    examples = [
        (*path.stem.split("-"), line)
        for path in sorted((Path(__file__).parent / "messages").glob("*.txt"))
        for line in path.read_text(encoding="utf-8").splitlines()
    ]
    languages, kinds, texts = map(np.array, zip(*examples, strict=True))
    embedded = np.array(
        [messages.features_of(one) for one in Embedder().token_vectors(texts.tolist())]
    )
    counter = CountVectorizer(analyzer=terms_of, binary=True)
    holds = counter.fit_transform(texts).toarray()
    features = np.hstack([embedded, normalize(holds)])
    model, labels = LogisticRegression(C=INVERSE_PENALTY, max_iter=1_000), kinds == "decisions"
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    accuracy = cross_val_score(model, features, labels, cv=folds).mean()
    weights, term_weights = np.split(model.fit(features, labels).coef_[0], [embedded.shape[1]])

    shares = np.max([holds[languages == one].mean(axis=0) for one in set(languages)], axis=0)
    is_a_stop_word = (shares >= STOP_WORD_SHARE) & (holds.sum(axis=0) >= 4)
    others = sorted(set(languages) - {"en"})
    centres = [embedded[languages == one, -DIMENSIONS:].mean(axis=0) for one in others]
    # A script that the tokenizer does not know becomes a run of unknown tokens.
    centres += list(Embedder().embed(["[UNK]", "[UNK] " * 3, "[UNK] " * 12]))
    chores = texts[(languages == "en") & ~labels].tolist()
    forms = form_directions([one for one in chores if len(one.split()) < 9])
    directions = np.linalg.qr(np.array(centres + forms).T)[0].T.astype(np.float32)
    path = Path(messages.__file__).with_name(messages.FILE_NAME)
    np.savez_compressed(
        path,
        weights=weights.astype(np.float32),
        bias=model.intercept_[0],
        terms=counter.get_feature_names_out().astype(str),
        term_weights=term_weights.astype(np.float16),
        is_a_stop_word=is_a_stop_word,
        languages=directions[: len(centres)],
        forms=directions[len(centres) :],
    )
    print(f"Wrote {path} from {len(texts):,} messages. Cross-validated accuracy: {accuracy:.3f}")


if __name__ == "__main__":
    main()

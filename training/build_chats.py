"""Rebuilds the models that `learn` uses: `python -m training.build_chats`.

`chats/FIELD-KIND.txt` has a paragraph a line. Square brackets mark a decision, and curly ones its
reason. All are made up, model-written and model-labelled. The messages of `build_messages.py`
serve as further paragraphs that state no decision.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.preprocessing import normalize

from sync_hermes.core.language.embedder import DIMENSIONS, Embedder
from sync_hermes.people.chats import classifier
from sync_hermes.people.chats.own_words import clauses_of, sentences_of

FOLDER = Path(__file__).parent
INVERSE_PENALTY = 5.0
COMMON_SHARE = 0.001  # Of all words, or of those in choices.


class Example(NamedTuple):
    line: int  # The parts of one paragraph stay on one side of a cross-validation.
    text: str
    labels: dict[str, bool]  # By head. A head that is left out does not learn from it.


def marked_paragraphs() -> Iterator[tuple[str, str, str, str]]:
    """Yields a field, a kind, a text, and for each character the bracket that it is in."""
    for path in sorted([*FOLDER.glob("chats/*.txt"), *FOLDER.glob("messages/*.txt")]):
        field, _, kind = path.stem.partition("-")
        for line in path.read_text(encoding="utf-8").splitlines():
            line = line if kind in ("decided", "taken-back") else re.sub(r"[][{}]", " ", line)
            parts = re.findall(r"([\[{]?)([^][{}]+)", line)
            marks = "".join((mark or " ") * len(text) for mark, text in parts)
            yield field, kind, "".join(text for _, text in parts), marks


def examples() -> Iterator[Example]:
    for line, (field, kind, text, marks) in enumerate(marked_paragraphs()):
        decides = "[" in marks
        labels = {"decides": decides, "takes_back": kind == "taken-back"}
        labels |= {"hands_over": kind == "handed-over", "pretends": kind == "pretend"}
        yield Example(line, text, labels | {"quick": decides or kind == "taken-back"})

        # The other fields' negatives borrow a decision's wording on purpose.
        is_ordinary = field == "messy" or kind in ("chores", "decisions")
        is_early = True
        for sentence in sentences_of(text):
            for start, end in clauses_of(text, sentence) if text[sentence[1] - 1] != "?" else ():
                mark = max("[{ ", key=marks[start:end].count)
                is_early &= mark == " "
                labels = {}
                if decides:
                    labels |= {"is_the_choice": mark == "[", "is_a_reason": mark == "{"}
                if mark != " " or (is_ordinary and not decides):
                    labels["is_plain"] = mark == "["
                # Pasted text comes in fragments, so the paragraph's model must know some.
                if mark == "{" or (is_ordinary and not decides):
                    labels["decides"] = False
                # A reversal's unmarked opening takes back. Its other clauses may or may not.
                if is_early or kind != "taken-back":
                    labels["is_a_retraction"] = kind == "taken-back"
                yield Example(line, text[start:end], labels)


def fit(
    head: str, features: sparse.csr_matrix, all_examples: Sequence[Example], **settings: object
) -> LogisticRegression:
    rows = [row for row, one in enumerate(all_examples) if head in one.labels]
    labels = [all_examples[row].labels[head] for row in rows]
    lines = [all_examples[row].line for row in rows]
    model = LogisticRegression(**{"C": INVERSE_PENALTY, "max_iter": 1_000, **settings})
    folds = GroupKFold(5).split(rows, labels, lines)
    score = cross_val_score(model, features[rows], labels, cv=folds, scoring="average_precision")
    print(f"{head}: {sum(labels):,} of {len(labels):,}, average precision {score.mean():.3f}")
    return model.fit(features[rows], labels)


def common_words(all_examples: Sequence[Example]) -> list[str]:
    paragraphs = [one for one in all_examples if "quick" in one.labels]
    choices = [one for one in all_examples if one.labels.get("is_the_choice")]
    common = set()
    for some in (paragraphs, choices):
        terms = (term for one in some for term in set(classifier.words_and_pairs_of(one.text)))
        counts = Counter(term for term in terms if " " not in term)
        common |= {word for word, count in counts.items() if count >= COMMON_SHARE * counts.total()}
    return sorted(common)


def main() -> None:
    found = [one for one in examples() if one.labels]
    texts = [one.text for one in found]
    forms = np.array([classifier.form_of(one) for one in Embedder().token_vectors(texts)])
    terms = CountVectorizer(analyzer=classifier.words_and_pairs_of, binary=True, min_df=5)
    holds = terms.fit_transform(texts)
    features = sparse.hstack([forms, normalize(holds)], "csr")
    heads = [fit(head, features, found) for head in classifier.HEADS]
    weights = np.array([head.coef_[0] for head in heads]).T
    plain = fit("is_plain", holds, found, C=1, l1_ratio=1, solver="liblinear", random_state=0)

    words = CountVectorizer(analyzer=classifier.words_of, binary=True)
    # `quick_score` scales by all of a text's words, known or not, so rare ones count here too.
    shares = normalize(words.fit_transform(texts))
    frequent = np.flatnonzero(shares.getnnz(axis=0) >= 5)
    quick = fit("quick", shares[:, frequent], found)

    path = Path(classifier.__file__).with_name(classifier.FILE_NAME)
    np.savez_compressed(
        path,
        words=words.get_feature_names_out()[frequent].astype(bytes),
        by_word=quick.coef_[0].astype(np.float16),
        common=common_words(found),
        terms=terms.get_feature_names_out().astype(str),
        by_term=weights[DIMENSIONS:].astype(np.float16),
        by_form=weights[:DIMENSIONS].astype(np.float16),
        bias=[head.intercept_[0] for head in heads],
        plainness=plain.coef_[0].astype(np.float16),
    )
    print(f"Wrote {path}. The figures are cross-validated.")


if __name__ == "__main__":
    main()

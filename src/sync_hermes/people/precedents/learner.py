"""Updates the embeddings of people's reasons as their choices change."""

from collections.abc import Collection, Iterable

from sqlalchemy import delete, insert, select, tuple_

from sync_hermes.access.call import Call
from sync_hermes.access.tables import people
from sync_hermes.core.ids import digest_of_texts, new_id
from sync_hermes.core.language.embedder import Embedder
from sync_hermes.core.markup import own_words
from sync_hermes.core.sql import chunks, upsert
from sync_hermes.people.choices.models import Change, Plan
from sync_hermes.people.precedents.models import reason_in_context
from sync_hermes.people.precedents.store import HAS_A_REASON, choices_of, dilemmas_of
from sync_hermes.people.precedents.tables import history_revisions, reason_vectors
from sync_hermes.people.signals.store import STORED_FLOAT, people_who_answered


class PrecedentLearner:
    """Lives for one call, and embeds each text only once."""

    def __init__(self, embedder: Embedder, call: Call) -> None:
        self._embedder = embedder
        self._call = call
        self._vectors: dict[str, bytes] = {}

    def study(self, plan: Plan) -> None:
        self._embed(
            reason_in_context(plan.scenarios[ref].options, one.choice, own_words(one.rationale))
            for (_, ref), one in plan.writes.items()
            if one.rationale
        )

    def learn(self, change: Change) -> None:
        reworded = people_who_answered(self._call.db, change.changed_scenario_ids)
        self.refresh(reworded.union(person_id for person_id, _ in change.pairs))

    def refresh(self, person_ids: Collection[int]) -> None:
        """Updates these people's vectors and revisions.

        Also call it after a withdrawal or an interview.
        """
        db, revision = self._call.db, new_id(self._call.at)
        for part in chunks(person_ids, 200):
            present = db.scalars(select(people.c.id).where(people.c.id.in_(part))).all()
            self._save_vectors(present)
            rows = [{"person_id": person_id, "revision": revision} for person_id in present]
            upsert(db, history_revisions, ["person_id"], rows)

    def _save_vectors(self, person_ids: Collection[int]) -> None:
        db, key = self._call.db, reason_vectors.c["person_id", "digest"]
        wanted = {
            (person_id, digest_of_texts(text)): text
            for found in (choices_of(db, person_ids, HAS_A_REASON), dilemmas_of(db, person_ids))
            for person_id, decisions in found.items()
            for decision in decisions
            if (text := decision.text_to_embed)
        }
        theirs = select(*key).where(reason_vectors.c.person_id.in_(person_ids))
        stored = {(person_id, digest) for person_id, digest in db.execute(theirs)}
        for part in chunks(stored - wanted.keys(), 500):
            db.execute(delete(reason_vectors).where(tuple_(*key).in_(part)))
        missing = {pair: text for pair, text in wanted.items() if pair not in stored}
        self._embed(missing.values())
        for some in chunks(missing.items()):
            rows = [
                {"person_id": person_id, "digest": digest, "vector": self._vectors[text]}
                for (person_id, digest), text in some
            ]
            db.execute(insert(reason_vectors), rows)

    def _embed(self, texts: Iterable[str]) -> None:
        new = [text for text in dict.fromkeys(texts) if text and text not in self._vectors]
        vectors = self._embedder.embed(new, self._call.progress).astype(STORED_FLOAT)
        self._vectors.update(zip(new, map(bytes, vectors), strict=True))

from tests.support.samples import CAUTIOUS, THRIFTY, rows_of


def test_each_replica_answers_with_what_the_other_has_just_recorded(site):
    site.record(rows_of("member", CAUTIOUS[:1]))
    replicas, key = (site, site.beside()), site.key("member")

    for writer, reasons in zip(replicas, (CAUTIOUS, CAUTIOUS + THRIFTY), strict=True):
        writer.record(rows_of("member", reasons))
        reads = [one.http(key).get("/profile").json() | {"read_id": None} for one in replicas]

        assert reads[0] == reads[1]
        assert reads[0]["choices_count"] == len(reasons)

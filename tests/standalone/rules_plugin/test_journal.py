from sync_hermes.standalone.rules_plugin import journal


def fill(path):
    journal.append(path, {"said": "old" * 200_000})
    journal.append(path, {"said": "later"})


def test_a_log_that_was_deleted_stays_empty_of_what_it_held(tmp_path):
    log = tmp_path / "log.jsonl"
    fill(log)
    assert len(journal.entries(log)) == 2

    log.unlink()
    journal.append(log, {"said": "new"})

    assert [one["said"] for one in journal.entries(log)] == ["new"]


def test_a_full_log_is_still_written_through_a_link(tmp_path):
    log, link = tmp_path / "log.jsonl", tmp_path / "link.jsonl"
    link.symlink_to(log)

    fill(link)

    assert journal.entries(log)[-1]["said"] == "later"

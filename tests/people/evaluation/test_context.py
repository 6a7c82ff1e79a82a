from sync_hermes.api.evaluation import DELETE_CONTEXT, GET_CONTEXT, SET_CONTEXT
from tests.support.site import command, command_json
from tests.support.voting import evaluated, habits, vote

CONTEXT = "I grew up in Zanzibar. I always drink tea. I never touch coffee."


def drinks(count, start=0):
    teas, coffees = ("Green tea", "A pot of tea", "Iced tea"), ("Black coffee", "A cup of coffee")
    pairs = [(f"{teas[n % 3]} {n}", f"{coffees[n % 2]} {n}") for n in range(start, start + count)]
    return [vote("p0", pair[0], pair[0], start + n, options=pair) for n, pair in enumerate(pairs)]


def test_the_headline_sets_a_against_c_on_the_same_choices(site):
    rows = habits(4, 40)
    site.record(rows[:12])
    without = evaluated(site)
    site.operator.call(SET_CONTEXT, person="p0", text=CONTEXT)
    site.record(rows)

    found = evaluated(site)

    assert (without.conditions["A"].n, without.conditions["A"].accuracy) == (0, None)
    assert (without.headline.n, without.headline.lift) == (0, None)
    assert found.conditions["A"].n == found.conditions["C"].n == found.headline.n == 37
    assert max(0, found.headline.low) < found.headline.lift < found.headline.high
    assert "Over 37 of the team's choices" in found.summary
    assert found.in_hindsight == 37


def test_a_context_that_tells_something_predicts(sqlite_site):
    sqlite_site.record(drinks(10))
    sqlite_site.operator.call(SET_CONTEXT, person="p0", text=CONTEXT, past=True)

    found = evaluated(sqlite_site).conditions

    assert (found["base"].accuracy, found["A"].accuracy) == (0.5, 1)


def test_each_choice_keeps_the_context_that_was_in_force(site, snapshots):
    site.record(drinks(1))
    site.operator.call(SET_CONTEXT, person="p0", text="I love coffee.")
    site.record(drinks(1, start=1))
    for _ in range(2):
        site.operator.call(SET_CONTEXT, person="p0", text="I love tea.")
    site.record(drinks(1, start=2))
    site.service.jobs.run_due()

    before, coffee, tea = snapshots(site)

    assert "A" not in before
    assert coffee["A"][0] < 0.5 < tea["A"][0]
    assert len(site.operator.call(GET_CONTEXT, person="p0").contexts) == 2


def test_a_context_reaches_nothing_else_and_goes_with_its_snapshots(site, snapshots):
    site.record(habits(3, 10))
    evaluated(site)
    plain, block = snapshots(site), site.profile("p0").context_block
    site.operator.call(SET_CONTEXT, person="p0", text=CONTEXT, past=True)
    assert evaluated(site).headline.n == 10
    assert [one for one in snapshots(site) if "A" not in one and one not in plain] == []
    assert site.profile("p0").context_block == block
    assert "Zanzibar" not in site.dump()

    gone = site.operator.call(DELETE_CONTEXT, person="p0")

    assert (gone.contexts, gone.snapshots, len(snapshots(site))) == (1, 10, 20)
    assert evaluated(site).headline.n == 0
    assert snapshots(site) == plain


def test_hermes_memory_is_shown_before_it_is_sent(sqlite_site, tmp_path):
    sqlite_site.record(drinks(3))
    memories = tmp_path / "hermes" / "memories"
    from_hermes = ("context", "set", "p0", "--from-hermes", "--past")
    assert "holds no USER.md" in command(*from_hermes, check=False).stderr
    memories.mkdir(parents=True)
    (memories / "USER.md").write_text("Drinks tea.\n§\nLives in Zanzibar.")
    (memories / "MEMORY.md").write_text("The kettle is broken.")

    unconfirmed = command(*from_hermes, check=False)

    assert unconfirmed.returncode == 1
    assert all(text in unconfirmed.stderr for text in ("Zanzibar", "kettle", "Nothing was sent"))
    assert command_json("context", "show", "p0")["contexts"] == []

    command(*from_hermes, "--yes")

    assert command_json("lift", "p0")["conditions"]["A"]["n"] == 3
    assert "1 context and 3 snapshots" in command("context", "delete", "p0").stdout


def test_a_context_of_no_or_too_much_text_is_refused(sqlite_site):
    member = sqlite_site.member("member")

    statuses = [member.post("/context", json={"text": "x" * n}).status_code for n in (0, 20_001)]

    assert statuses == [422, 422]
    assert member.post("/context", json={"text": "§"}).status_code == 200
    sqlite_site.record([vote("member", "s", "Yes", 0)])
    assert evaluated(sqlite_site).headline.n == 1

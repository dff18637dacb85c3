import pytest
import tickets_under_faults

import actorsim as sim


@pytest.mark.actorsim(seeds=12, shuffle=True)
async def test_careful_replicas_go_on_issuing_and_never_repeat_a_number():
    # Three replicas try about once in 1.5 s each, and are mostly up.
    assert (await tickets_under_faults.main())["issued"] > 20


def test_a_hunt_finds_the_hasty_write_and_the_log_leads_to_the_crash(tmp_path):
    with pytest.raises(AssertionError, match="no number is issued twice"):
        for seed in range(100):
            sim.run(
                tickets_under_faults.main, params={"hasty": True}, seed=seed, log=tmp_path / "l"
            )
    log = sim.read_log(tmp_path / "l")
    *_, again = log.where(event="issue")
    first, _ = log.where(event="issue", fields={"number": again.number})
    [violation] = log.where(event="violation")
    crash = next(record for record in log.why(violation.seq) if record.event == "crash")
    assert first.actor == crash.actor == again.actor
    # The slowest write takes 0.3.
    assert 0 <= crash.t - first.t < 0.3

"""`actorsim view`."""

from pathlib import Path

from actorsim.viewer import page


def tick(t=0, **fields):
    return {"t": t, "event": "tick", **fields}


def test_view_writes_beside_the_log_and_never_over_it(write_log, cli):
    path = write_log(tick())
    assert cli("view", path).stdout == f"Replay: {path.with_suffix('.html')}\n"
    assert path.with_suffix(".html").read_text(encoding="utf-8").startswith("<!doctype html>")
    misnamed = write_log(tick(), name="log.html")
    before = misnamed.read_bytes()
    assert cli("view", misnamed).exit_code == 2
    assert misnamed.read_bytes() == before


def test_a_log_that_is_too_large_is_refused_with_the_ways_out(write_log, cli, monkeypatch):
    monkeypatch.setattr(page, "MAX_RECORDS", 40)
    path = write_log(*(tick(t, actor=f"c{t % 10}") for t in range(60)))
    assert cli("view", path, "--until", 3).exit_code == 0
    earlier = Path("run.html").read_bytes()
    result = cli("view", path)
    assert result.exit_code == 2
    assert all(word in result.stderr for word in ("40 records", "--since", "--until", "--actor"))
    assert Path("run.html").read_bytes() == earlier
    for way in (["--since", 50], ["--actor", "c4"]):
        assert cli("view", path, *way).exit_code == 0

import gzip
import json
import math
import os
import pickle
import tracemalloc

import pytest

import actorsim as sim
from actorsim.core.log import reading

RECORDS = [
    {"t": 0, "event": "create", "actor": "ann"},
    {"t": 1, "event": "picked", "actor": "ann", "item": "é\u2028"},
    {"t": 2, "event": "picked", "actor": "bob", "cause": 1},
    {"t": 3, "event": "stop", "actor": "ann", "cause": 2},
]


@pytest.fixture
def path(write_log):
    return write_log(*RECORDS)


def numbers(records):
    return [record.seq for record in records]


def rewrite(path, change):
    path.write_bytes(change(path.read_bytes()))
    return path


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ({}, [0, 1, 2, 3, 4]),
        ({"actor": "ann"}, [0, 1, 3]),
        ({"actor": "an"}, []),
        ({"actor": ["bob", "cat"]}, [2]),
        ({"actor": []}, []),
        ({"event": ("create", "stop")}, [0, 3]),
        ({"since": 1, "until": 2}, [1, 2]),
        ({"until": 0}, [0]),
        ({"actor": "ann", "event": "picked"}, [1]),
    ],
)
def test_where_picks_records(path, wanted, expected):
    assert numbers(sim.read_log(path).where(**wanted)) == expected


def test_a_second_where_only_narrows(path):
    log = sim.read_log(path).where(actor=["ann", "bob"], since=1, until=2)
    assert numbers(log.where(since=0, until=9)) == [1, 2]
    assert numbers(log.where(actor=["bob", "cat"])) == [2]
    assert numbers(pickle.loads(pickle.dumps(log))) == [1, 2]


def test_where_takes_an_actor_of_a_run_that_has_ended():
    async def main():
        return sim.Actor(name="ann"), sim.Actor(name="bob")

    run = sim.run(main, log=True)
    assert [record.actor for record in run.log.where(run.value[1])] == ["bob"]


def test_where_refuses_what_could_match_nothing(path):
    with pytest.raises(TypeError, match="an actor or its name"):
        sim.read_log(path).where(actor=sim.Actor)
    with pytest.raises(ValueError, match="since must be a time"):
        sim.read_log(path).where(since=math.nan)


def test_a_missing_field_names_those_there_are(path):
    with pytest.raises(AttributeError, match="no 'item', only t, seq, event, actor"):
        _ = next(iter(sim.read_log(path))).item


def test_a_frame_has_the_common_columns_even_when_empty(path):
    log = sim.read_log(path)
    frame = log.to_pandas()
    assert list(frame.columns) == ["t", "seq", "event", "actor", "cause", "item"]
    assert frame.cause.dropna().tolist() == [1, 2]
    assert log.where(actor="nobody").to_pandas().t.tolist() == []


RESAVED = {
    "CRLF": lambda text: text.replace(b"\n", b"\r\n"),
    "CR": lambda text: text.replace(b"\n", b"\r"),
    "byte-order mark": lambda text: b"\xef\xbb\xbf" + text,
    "blank lines": lambda text: b"\n" + text.replace(b"\n", b"\n \t\n\n"),
    "no last line end": bytes.rstrip,
    "sorted and unescaped": lambda text: "\n".join(
        json.dumps(json.loads(line), sort_keys=True, ensure_ascii=False)
        for line in text.splitlines()
    ).encode(),
}


@pytest.mark.parametrize("way", RESAVED)
def test_a_log_that_was_saved_again_reads_the_same(path, way):
    log = sim.read_log(path)
    before = (log.header, list(log))
    log = sim.read_log(rewrite(path, RESAVED[way]))
    assert (log.header, list(log)) == before
    assert numbers(log.why(3)) == [3, 2, 1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: b"", "is empty"),
        (lambda text: b"\xef\xbb\xbf\r\n\r\n", "is empty"),
        (lambda text: b"t,event\n0,start\n", "not an actorsim log"),
        (lambda text: b"[1, 2]\n", "not an actorsim log"),
        (lambda text: b'{"a":' * 100_000, "not an actorsim log"),
        (gzip.compress, "uncompressed"),
        (lambda text: text.decode().encode("utf-16"), "in UTF-8"),
        (lambda text: text.replace(b'"version": 1', b'"version": "1"'), "not an actorsim log"),
        (lambda text: text.partition(b"\n")[2], "no header"),
        (lambda text: b'{"format":"actorsim-log","vers', "cut off or damaged in its header"),
        (lambda text: text.replace(b'"version": 1', b'"version": 2'), "version 2.*upgrade"),
    ],
)
def test_a_file_that_is_no_readable_log_is_refused_at_once(path, change, message):
    with pytest.raises(sim.LogError, match=message) as caught:
        sim.read_log(rewrite(path, change))
    assert path.name in str(caught.value)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no named pipes")
def test_a_pipe_is_refused_without_waiting_on_it(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(sim.LogError, match="save it to a file"):
        sim.read_log(tmp_path / "pipe")


def test_a_log_cut_at_any_byte_gives_its_whole_records_and_a_warning(path):
    text = RESAVED["sorted and unescaped"](path.read_bytes())
    for size in range(text.index(b"\n"), len(text)):
        path.write_bytes(text[:size])
        with pytest.warns(RuntimeWarning, match="cut off"):
            assert numbers(sim.read_log(path)) == list(range(text[: size + 1].count(b"\n") - 1))


def test_a_cut_off_log_is_still_that_once_an_editor_has_ended_its_line(path):
    rewrite(path, lambda text: text[:-9] + b"\r\n\r\n")
    with pytest.warns(RuntimeWarning, match="cut off in line 6"):
        assert numbers(sim.read_log(path)) == [0, 1, 2, 3]


def test_a_users_record_named_finish_does_not_hide_a_cut(write_log):
    path = write_log({"event": "finish", "level": "info"})
    rewrite(path, lambda text: b"".join(text.splitlines(True)[:-1]))
    with pytest.warns(RuntimeWarning, match="cut off after t=0"):
        list(sim.read_log(path))


@pytest.mark.parametrize(
    "line",
    [
        b'{"t": 1, "se',
        b"7",
        b"{}",
        b'{"t": "1", "seq": 2, "event": "x"}',
        b'{"t": 1, "seq": 2, "event": "x", "actor": []}',
        b'{"t": 1, "seq": 2, "event": "\xff"}',
    ],
)
def test_a_damaged_line_is_named_after_the_records_before_it(path, line):
    lines = path.read_bytes().splitlines()
    lines[3] = line
    path.write_bytes(b"\n".join(lines))
    read = []
    with pytest.raises(sim.LogError, match=r"line 4 of .* is damaged"):
        read.extend(sim.read_log(path))
    assert numbers(read) == [0, 1]
    with pytest.raises(sim.LogError, match=r"line 4 of .* is damaged"):
        list(sim.read_log(path).why(3))


def test_two_logs_in_one_file_are_not_read_as_one_run(path):
    with pytest.raises(sim.LogError, match=r"line 7 .* a second log"):
        list(sim.read_log(rewrite(path, lambda text: text * 2)))


def peak_memory(action):
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("kept", "message"), [(0, "not an actorsim log"), (None, "over the limit")]
)
def test_a_huge_line_is_not_read_whole(path, monkeypatch, kept, message):
    monkeypatch.setattr(reading, "MAX_LINE", 10_000)
    rewrite(path, lambda text: text[:kept] + b"x" * 5_000_000)

    def read():
        with pytest.raises(sim.LogError, match=message):
            list(sim.read_log(path))

    assert peak_memory(read) < 500_000


def test_why_finds_each_record_and_passes_over_rehearsals(sample):
    log = sim.read_log(sample)
    real = [record for record in log if record.event != "rehearsal"]
    assert [next(log.why(seq)) for seq in range(len(real))] == real
    [heard] = log.where(event="heard")
    assert [record.event for record in log.why(heard.seq)][:3] == ["heard", "deliver", "send"]
    assert list(log.where(actor="bob").why(heard.seq))[-1] == real[0]


def test_why_names_the_last_record_when_asked_for_a_later_one(path):
    with pytest.raises(sim.LogError, match="no record 5: its last is 4"):
        list(sim.read_log(path).why(5))

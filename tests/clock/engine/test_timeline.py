"""Both priority queues agree with a sorted list."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from actorsim_clock.engine.timeline import Entry, PackedTimeline, Timeline

TIMES = st.sampled_from([0.5, 1.0, 2.0, 1e12]) | st.floats(0, 1e15)
STEPS = st.one_of(
    st.tuples(st.just("add"), st.lists(TIMES, max_size=30)),
    st.tuples(st.sampled_from(["pop", "cancel", "move", "drop_dead"]), st.integers(0, 20)),
)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [Timeline, PackedTimeline])
@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(steps=st.lists(STEPS, min_size=5, max_size=30))
def test_entries_come_out_by_time_then_by_age(kind, steps):
    timeline, expected = kind(), []

    def add(when, entry):
        timeline.add(when, entry)
        expected.append([when, entry])
        expected.sort(key=lambda pair: pair[0])

    def pop(count):
        for _ in range(min(count, len(expected))):
            assert [timeline.next_time, timeline.pop()] == expected.pop(0)

    for step, argument in steps:
        if step == "add":
            for when in argument:
                add(when, Entry())
        elif step == "pop":
            pop(argument)
        elif step == "drop_dead":
            timeline.drop_dead()
            expected[:] = [pair for pair in expected if pair[1] is not None]
        elif argument < len(expected) and (entry := expected[argument][1]) is not None:
            entry.ticket, expected[argument][1] = 0, None
            if step == "move":
                add(1.0, entry)
        assert timeline.size == len(expected)
    pop(len(expected))
    assert timeline.next_time == math.inf

import csv
import enum
import io
import math

import pytest

import actorsim as sim


async def echo(text="", seed=0):
    return {"=total": -1.5, "seed": 7, "error": 8}


def sweep_of(*texts):
    return sim.experiment(echo, sweep={"text": texts}, replications=2, workers=1)


def read(results):
    return list(csv.DictReader(io.StringIO(results.to_csv(), newline="")))


def test_text_in_the_csv_stays_text_and_numbers_stay_numbers():
    rows = read(sweep_of("=1+1", "+1", "-x", " @SUM(A1)", 'a,"b"\nc', -2))[::2]
    assert [row["text"] for row in rows] == ["'=1+1", "'+1", "'-x", "' @SUM(A1)", 'a,"b"\nc', "-2"]
    assert rows[0]["'=total"] == "-1.5"


def test_no_column_hides_another():
    row = read(sim.experiment(echo, sweep={"seed": [5]}, replications=1, workers=1))[0]
    assert [row[name] for name in ("param.seed", "output.seed", "output.error")] == ["5", "7", "8"]


def test_swept_values_have_plain_and_distinct_labels():
    Colour = enum.Enum("Colour", {"RED": "red", "BLUE": 2})
    assert [row["text"] for row in read(sweep_of(*Colour, min))[::2]] == ["red", "BLUE", "min"]
    labels = [row["text"] for row in read(sweep_of(lambda: 1, lambda: 2))[::2]]
    assert labels == ["<lambda> #1", "<lambda> #2"]


def test_text_stays_text_in_a_terminal_a_page_and_a_plot():
    results = sweep_of("\x1b[2J", "<script>", r"$\nonsense$")
    assert "\x1b" not in results.summary()
    assert r"\x1b[2J" in results.summary()
    assert "<script>" not in results._repr_html_()
    assert "&lt;script&gt;" in results._repr_html_()
    assert results.plot("seed")._repr_png_().startswith(b"\x89PNG")


async def filling(rate=1, extra=0):
    level = sim.Level("level", record=True)
    await sim.sleep(1)
    level.set(rate * sim.rng().random() + extra)


def test_the_summary_has_a_row_for_each_scenario_and_marks_clear_differences():
    results = sim.experiment(
        filling, params={"rate": 0}, sweep={"extra": [0, 4]}, until=2, workers=1
    )
    rows = [line.split() for line in results.summary().splitlines() if line.startswith("level")]
    assert rows == [
        ["level.mean", "0", "0", "0", "0", "30", "0"],
        ["level.mean", "4", "2", "2", "2", "30", "0"],
        ["level.mean", "4", "2", "2", "2", "30", "0", "*"],
    ]
    assert "level.max" in results.summary("level.max")


def test_a_plot_draws_the_estimates_of_sweeps_and_series():
    sweep = {"extra": [0, 1], "rate": [3, 1, 2]}
    results = sim.experiment(filling, sweep=sweep, until=2, every=1, replications=4, workers=1)
    across, over_time = results.plot().axes
    estimates = [results.estimate("level.mean", extra=0, rate=rate) for rate in (1, 2, 3)]
    assert across.get_xlabel() == "rate"
    assert list(across.lines[0].get_ydata()) == [each.mean for each in estimates]
    bars = [tuple(segment[:, 1]) for segment in across.collections[0].get_segments()]
    assert bars == [(each.low, each.high) for each in estimates]
    assert [text.get_text() for text in across.figure.legends[0].texts] == ["extra=0", "extra=1"]
    _, samples = results.series("level", extra=0, rate=3)
    assert list(over_time.lines[0].get_ydata()) == [each.mean for each in samples]


@pytest.mark.slow
@pytest.mark.parametrize("sweep", [{}, {"size": [1, 2]}])
def test_awkward_values_can_be_plotted(sweep):
    async def awkward(size=1):
        u = sim.rng().random()
        return {"rounding": (u + 0.3) - u, "huge": 1e200, "endless": math.inf, "none": None}

    figure = sim.experiment(awkward, sweep=sweep, workers=1).plot()
    assert "none (missing in" in figure.axes[3].get_title()
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_a_model_that_measures_nothing_is_told_so():
    async def quiet():
        pass

    results = sim.experiment(quiet, replications=2, workers=1)
    assert "Nothing was measured" in results.summary()
    with pytest.raises(ValueError, match="nothing to plot"):
        results.plot()


def test_control_characters_are_spelt_out_in_every_cell():
    async def model(word):
        if word == "fail":
            raise ValueError("\x1b[2J")
        return {"a\x07": 1}

    words = ["\x1b]0;x\x9b\r\u202e", "\x1c=1", "naïve\u00a0\n\t", "fail"]
    text = sim.experiment(model, sweep={"word": words}, replications=1, workers=1).to_csv()
    heading, *rows = csv.reader(io.StringIO(text))
    assert heading[3] == r"a\x07"
    assert [row[2] for row in rows] == [r"\x1b]0;x\x9b\r\u202e", r"'\x1c=1", words[2], "fail"]
    assert rows[3][4] == r"ValueError: \x1b[2J"


def test_a_plot_is_saved_wherever_matplotlib_would_save_it(tmp_path):
    async def model():
        return 1

    plot = sim.experiment(model, replications=2, workers=1).plot()
    plot.savefig(tmp_path / "bare")
    plot.savefig(str(tmp_path / "named"), format="svg")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bare.png", "named"]

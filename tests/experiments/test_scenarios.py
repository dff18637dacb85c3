import io

import pandas
import pytest

import actorsim as sim


async def shop(tills=1, rate=10, open_late=False):
    return {"sales": tills * rate + 100 * open_late + sim.rng().random()}


NAMED = {"base": {}, "more": {"tills": 3}, "late": {"open_late": True}}


def test_scenarios_override_params_and_combine_with_a_sweep():
    options = {"params": {"tills": 2}, "sweep": {"rate": [10, 20]}, "replications": 3}
    results = sim.experiment(shop, scenarios=NAMED, workers=1, **options)
    means = [int(results.estimate("sales", **each).mean) for each in results.scenarios]
    assert means == [20, 40, 30, 60, 120, 140]
    assert results.scenarios[3] == {"scenario": "more", "rate": 20}
    assert results.compare("sales", "more", "base", rate=20).mean == pytest.approx(20)
    assert list(results.to_pandas().columns[:4]) == ["replication", "seed", "scenario", "rate"]
    assert list(results.estimates("s*")["mean"].astype(int)) == means


async def kinds(tills=1, rate=10.0, extras=None):
    sim.Table("rows").add(tills=0)
    return {"sales": tills * rate + len(extras or ()), "is_whole": type(tills) is int}


def test_every_frame_has_the_parameters_of_named_scenarios():
    named = {"base": {}, "more": {"tills": 3}, "dear": {"rate": 20}}
    results = sim.experiment(kinds, scenarios=named, params={"tills": 2}, replications=1, workers=1)
    expected = [["base", 2, 10], ["more", 3, 10], ["dear", 2, 20]]
    for frame in results.to_pandas(), results.estimates("sales"):
        assert frame[["scenario", "tills", "rate"]].to_numpy().tolist() == expected
    assert list(results.table("rows")["param.tills"]) == [2, 3, 2]
    assert results.estimate("sales", tills=3).mean == 30


ROWS = [{"tills": 2, "rate": 1.5}, {"tills": 3}, {"tills": 2, "rate": 1.5}]


@pytest.mark.parametrize(
    "design", [ROWS, pandas.DataFrame(ROWS), pandas.DataFrame(ROWS).set_index("tills")]
)
def test_each_row_of_a_design_is_a_scenario_in_its_order(design):
    results = sim.experiment(kinds, design=design, replications=2, workers=1)
    assert results.scenarios == [ROWS[0], {"tills": 3, "rate": 10}, ROWS[0]]
    frame = results.estimates("sales")[["scenario", "tills", "rate", "mean"]]
    assert frame.to_numpy().tolist() == [[0, 2, 1.5, 3], [1, 3, 10, 30], [2, 2, 1.5, 3]]
    assert results.to_pandas().is_whole.all()
    assert results.compare("sales", {"tills": 3}, ROWS[0]).mean == 27
    with pytest.raises(ValueError, match="say which"):
        results.estimate("sales")


@pytest.mark.slow
def test_a_design_of_one_parameter_is_plotted_along_it():
    options = {"sweep": {"tills": [1, 2]}, "replications": 2, "workers": 1}
    results = sim.experiment(shop, design=[{"rate": rate} for rate in (5, 1, 3)], **options)
    assert results.plot("sales").axes[0].get_xlabel() == "rate"
    results = sim.experiment(shop, design=ROWS, replications=2, workers=1)
    assert results.plot("sales").axes[0].get_xlabel() == "scenario"


def test_a_design_combines_with_a_sweep_and_a_journal_and_may_hold_objects(tmp_path):
    design = [{"scenario": "none", "extras": []}, {"scenario": "two", "extras": [1, 2]}]
    options = {"sweep": {"tills": [1, 2]}, "journal": tmp_path / "runs", "replications": 2}
    for _ in range(2):
        results = sim.experiment(kinds, design=design, workers=1, **options)
        assert list(results.estimates("sales")["mean"]) == [10, 20, 12, 22]
    assert results.estimate("sales", scenario="two", tills=1).mean == 12
    design[1]["extras"][0] = 5
    with pytest.raises(ValueError, match="'scenarios' differs"):
        sim.experiment(kinds, design=design, workers=1, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scenarios": {"a": {}, "b": {"till": 1}}}, "Did you mean 'tills'"),
        ({"scenarios": NAMED, "sweep": {"tills": [1]}}, "both swept and set by 'more'"),
        ({"scenarios": {}}, "is empty"),
        ({"scenarios": {"a": 3}}, "takes a dict"),
        ({"scenarios": ["a"]}, "takes a dict"),
        ({"design": []}, "has no rows"),
        ({"design": {"tills": [1, 2]}}, "a list of dicts"),
        ({"design": [[1, 2]]}, "columns=names"),
        ({"design": [{"tills": 1}, {"till": 1}]}, "Did you mean 'tills'"),
        ({"design": [{"tills": 1}], "scenarios": NAMED}, "not both"),
        ({"design": [{"tills": 1}], "sweep": {"tills": [1]}}, "swept and set by the design"),
        ({"design": [{"scenario": "a"}, {"scenario": "a"}]}, "two scenarios called 'a'"),
        ({"design": pandas.DataFrame([[1, 2]], columns=["rate"] * 2)}, "two columns called"),
        ({"confidence": 95}, "write 0.99"),
    ],
)
def test_mistakes_are_refused(options, message):
    with pytest.raises((ValueError, TypeError, sim.ModelError), match=message):
        sim.experiment(shop, workers=1, **options)


async def typed(tills: int = 1, late: bool = False, rate: float = 1, spare=0, code: str = ""):
    return tills


def frame_of(text):
    return pandas.read_csv(io.StringIO(text))


@pytest.mark.parametrize("form", [lambda frame: frame, lambda frame: frame.to_dict("records")])
def test_cells_get_the_types_of_their_parameters(form):
    design = form(frame_of("tills,late,rate,spare,code\n3,no,2,,7\n,yes,,4,\n"))
    results = sim.experiment(typed, design=design, replications=1, workers=1)
    assert [repr(sorted(each.items())) for each in results.scenarios] == [
        "[('code', '7'), ('late', False), ('rate', 2.0), ('spare', 0), ('tills', 3)]",
        "[('code', ''), ('late', True), ('rate', 1), ('spare', 4), ('tills', 1)]",
    ]


@pytest.mark.parametrize(("name", "cell"), [("tills", 2.5), ("late", "maybe"), ("late", 2)])
def test_a_cell_of_the_wrong_type_is_refused_by_row_and_column(name, cell):
    with pytest.raises(ValueError, match=f"row 1 .*the column '{name}' must be"):
        sim.experiment(typed, design=[{}, {name: cell}])


@pytest.mark.parametrize("form", ["scenarios", "design", "frame"])
@pytest.mark.parametrize("heading", ["Scenario", "name"])
def test_a_sheet_means_the_same_as_a_path_and_as_a_frame(tmp_path, form, heading):
    text = f"{heading},Tills,LATE,Notes,\n1,,no,today,\n,,,,\n2,3,yes,,\n"
    (path := tmp_path / "plans.csv").write_text(text)
    given = {"design": frame_of(text)} if form == "frame" else {form: str(path)}
    results = sim.experiment(typed, params={"rate": 4}, replications=2, workers=1, **given)
    assert results.scenarios == [{"scenario": "1"}, {"scenario": "2"}]
    best = results.best("value", maximise=True)
    assert (best.name, best.scenario) == ("2", {"rate": 4, "tills": 3, "late": True})
    assert sim.run(typed, params=best.scenario).value == 3


def test_an_error_counts_the_blank_rows_of_a_frame():
    with pytest.raises(ValueError, match=r"row 2 .*has no name"):
        sim.experiment(typed, design=frame_of("scenario,tills\na,1\n,\n,2\n"))

"""`actorsim experiment --scenarios FILE.csv`."""

import json
from pathlib import Path

import pytest

MODEL = """
    async def main(tills: int = 1, rate=10, open_late: bool = False, word: str = "", budget=None):
        return {"sales": tills * rate + 100 * open_late + 1 / (word != "fail") - 1}
"""
CLEAN = "scenario,tills,rate,open_late\nbase,,,\nmore,3,1.5,\nlate,,,true\n"


@pytest.fixture
def command(cli, write, monkeypatch):
    from actorsim.experiments.workers.pools import Pool

    monkeypatch.setattr("actorsim.cli.experiment.Processes", lambda *_: Pool())
    write(MODEL)

    def command(data, *more):
        Path("s.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
        return cli("experiment", "model.py", "--scenarios", "s.csv", "--replications", 1, *more)

    return command


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        "Shop plans,,,\nDrafted by,Ann,,\n,,,\n" + CLEAN,
        "Scenario plans, 2027\n" + CLEAN.replace(",", ";"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n") + ",,,\n\n",
        CLEAN.replace("more,3", '"more","3"').replace("true", "TRUE"),
        CLEAN.replace("scenario,tills,rate,open_late", "Name,Tills,RATE,Open late"),
        'scenario,Notes,tills,rate,open_late\nbase,as now\nmore,,3,1.5\nlate,"why, not",,,on',
        'scenario,notes,tills,rate,open_late\nbase,"as\nnow"\nmore,,3,1.5\nlate,,,,on',
        "tills,rate,open_late,scenario\n,,,base\n3,1.5,,more\n,,yes,late",
    ],
)
def test_a_file_as_a_spreadsheet_saves_it_gives_the_same(command, text):
    found = json.loads(command(text, "--json").stdout)["scenarios"]
    sales = {each["params"]["scenario"]: each["estimates"]["sales"]["mean"] for each in found}
    assert sales == {"base": 10, "more": 4.5, "late": 110}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "a row of headings"),
        ("plan,tills\na,3\n", "no parameter 'plan'"),
        ("scenario,tills\na,3\nb,2\nTotal,5\n", "line 4: the row 'Total' seems to sum up"),
        ("scenario,tills\na,3\nb,2\nTotal tills,5\nc,1\n", "the row 'Total tills'"),
        ("scenario,tills\na,3\nb,1\nAverage,2\n", "the row 'Average'"),
        ("scenario,tills,rate\na,3,1\nb,2,4\nc,1,2\nYhteensä,6,7\n", "the row 'Yhteensä'"),
        ("notes,tills\n,3\n,2\nTotal,5\n", "the row 'Total'"),
        ("scenario,tills\na,3\nSource: payroll,\n", "'Source: payroll' sets nothing"),
        ("scenario,tills\na,3\n,\nDraft only,\n", "'Draft only' sets nothing"),
        ("rate,5\nscenario,tills\na,3\n", "line 1: 'rate' is above the headings"),
        ("scenario,rate,tills\na,1,250,\n", "1,250 may be one number"),
        ('scenario,budget\na,"1,250.50"\n', "'1,250.50' could be one number"),
        ("scenario;budget\na;1.250,50\n", "'1.250,50' could be one number"),
        ("scenario,budget\na,1 250\n", "'1 250' could be one number"),
        ("scenario,budget\na,$12\n", "'$12' could be one number"),
        ("scenario,till\na,3\n", "Did you mean 'tills'"),
        ("scenario,till\na,\n", "Did you mean 'tills'"),
        ("scenario,tills,Tills\na,3,4\n", "two columns"),
        ("scenario,tills\na,3\na,4\n", "line 3: each scenario needs a name of its own"),
        ("scenario,tills\na,many\n", "line 2: the parameter 'tills' must be a whole number"),
        ("scenario,rate\na,1,5\n", "'5' is in a column that has no heading"),
        ("scenario;rate\na;1,5\n", "not '1,5'"),
        ("scenario;rate\na;1.500\n", "may mean 1500"),
        ('scenario,word\na,"x\nb,y\n', "quote that is not closed"),
        ('scenario,notes\na,"x\nb,y\n', "line 3: a cell has several lines"),
        (CLEAN.encode("utf-16"), "save it as CSV UTF-8"),
    ],
)
def test_a_file_that_is_wrong_or_ambiguous_gets_a_message(command, data, message):
    done = command(data)
    assert done.exit_code == 2
    assert message in done.stderr


@pytest.mark.parametrize(
    "text",
    [
        "tills,rate\n0,0\n0,1\n1,0\n1,1\n",
        "scenario,tills,rate\nlow,1,10\naverage,2,20\nhigh,3,30\n",
        "scenario,tills\nbase,1\nmore,2\ntotal refit,9\n",
    ],
)
def test_rows_that_only_resemble_a_total_are_scenarios(command, text):
    assert len(json.loads(command(text, "--json").stdout)["scenarios"]) == text.count("\n") - 1


def test_a_file_with_no_names_is_a_design_of_which_the_command_finds_the_best(command):
    text = "tills,rate\n2,5\n3,4\n1,7\n"
    options = ["--replications", 6, "--best", "sales"]
    assert command(text, *options, "--out", "out.csv").stdout.splitlines()[:3] == [
        "Least sales: at 95%, every other scenario is ruled out",
        "      tills  rate  mean  low  high  n  missing",
        "best  1      7        7    7     7  6        0",
    ]
    assert Path("out.csv").read_text().startswith("replication,seed,scenario,tills,rate,sales,")
    best = json.loads(command(text, *options, "--maximise", "--json").stdout)["best"]
    assert (best["scenario"], best["rivals"]) == ({"scenario": 1, "tills": 3, "rate": 4}, [])
    misspelt = command(text, "--best", "sale")
    assert (misspelt.exit_code, "Did you mean 'sales'" in misspelt.stderr) == (2, True)


@pytest.mark.parametrize("option", ["--out", "--journal"])
def test_the_file_is_not_written_over(command, option):
    assert command(CLEAN, option, "s.csv").exit_code == 2
    assert Path("s.csv").read_text() == CLEAN


def test_the_command_that_repeats_a_failure_has_the_scenarios_parameters(command):
    done = command("scenario,word\na,\nb,fail\n", "--sweep", "tills=2", "--shuffle")
    assert done.stderr.endswith("--set word=fail --set tills=2 --shuffle\n")


def test_the_command_compares_within_each_level_of_the_rest(command):
    options = ["--sweep", "rate=10,20", "--compare", "scenario", "--confidence", "90%", "--json"]
    data = json.loads(command("scenario,tills\na,1\nb,3\n", *options).stdout)
    changes = [
        each.get("differences", {}).get("sales", {}).get("mean") for each in data["scenarios"]
    ]
    assert (changes, data["confidence"]) == ([None, None, 20, 40], 0.9)

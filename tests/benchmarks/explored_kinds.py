"""Each kind of model as a visitor of the explorer meets it, at a usual size and at ten times that."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

import influence
from tests.benchmarks.workups import panel

PIGS = Path(__file__).parents[1] / "cases" / "constraints" / "pigs-long.yaml"
WEARING = (0.7, 0.2, 0.1)


class Visit(NamedTuple):
    """The first page's address, and what a click on a card and a move of a slider add to it."""

    name: str
    model: influence.Model
    start: dict
    evidence: dict
    slider: dict


def investment(count):
    """A market that a pilot may measure first, and so many 10-50-90 costs."""
    rng = np.random.default_rng(count)
    medians = rng.uniform(20, 180, count - 2) / (count - 2)
    chance = {
        f"cost_{at}": {"distribution": f"percentiles({0.7 * each:.3g}, {each:.3g}, {1.5 * each:.3g})"}
        for at, each in enumerate(medians)
    }
    gain = f"price * market - {' - '.join(chance)}"
    chance["market"] = {"distribution": "percentiles(60, 110, 190, lower=0)"}
    chance["result"] = {"distribution": "normal(market if pilot else 0, 30)"}
    document = {
        "parameters": {"price": {"value": 1, "range": [0.8, 1.2]}, "pilot_cost": {"value": 3, "range": [1, 10]}},
        "chance": chance,
        "decisions": {"pilot": {"options": ["no", "yes"]}, "build": {"options": ["no", "yes"], "observes": ["result"]}},
        "utilities": {"gain": {"value": f"{gain} if build else 0"}, "study": {"value": "-pilot_cost * pilot"}},
    }
    model = influence.from_dict(document)
    return Visit(f"{count} continuous nodes", model, {}, {"given.result": 90}, {"set.price": 1.1})


def work_up(count):
    """Two more tests make nine times as many situations."""
    document = influence.to_dict(panel(count))
    document["parameters"] = {"cure": {"value": 820, "range": [700, 900]}}
    document["utilities"]["health"]["table"][1][1] = "cure"
    model = influence.from_dict(document)
    return Visit(f"{count} tests in any order", model, {}, {"given.t0": "positive"}, {"set.cure": 800})


def required(count):
    document = influence.to_dict(influence.load(PIGS))
    document["parameters"] = {"treatments": count, "dose": {"value": 100, "range": [50, 150]}}
    document["periods"]["utilities"]["cost"]["table"] = ["-dose", 0]
    start = {"require": "P(last.health == 'healthy') >= 80%"}
    model = influence.from_dict(document)
    return Visit(f"a requirement, {count} periods", model, start, {"given.test_2": "positive"}, {"set.dose": 90})


def endless(count):
    """A machine whose wear is seen, and goes up by at most two of so many grades in a period."""
    table = sum(share * np.eye(count)[np.minimum(np.arange(count) + up, count - 1)] for up, share in enumerate(WEARING))
    wear = {
        "states": {"from": 0, "to": count - 1},
        "first": {"distribution": "uniform()"},
        "split": "previous.act",
        "cases": {"replace": {"value": 0}, "run": {"parents": ["previous.wear"], "table": table}},
    }
    periods = {
        "count": "forever",
        "discount": "1%",
        "chance": {"wear": wear},
        "decisions": {"act": {"options": ["run", "replace"], "observes": ["wear"]}},
        "utilities": {"cost": {"value": f"-price * (act == 'replace') - 200 * (wear / {count}) ** 2"}},
    }
    model = influence.from_dict({"parameters": {"price": {"value": 120, "range": [60, 400]}}, "periods": periods})
    return Visit(f"no last period, {count} states", model, {}, {"given.wear_1": 3}, {"set.price": 150})


def cohort(cycles):
    model, start = influence.load("sick-sicker"), {"set.cycles": cycles}
    evidence = {"fix.strategy": "B", "given.state_9": "sick", "period": 9}
    return Visit(f"a cohort, {cycles} cycles", model, start, evidence, {"set.cost_b": 12000})


def visits():
    for kind, sizes in [
        (investment, (6, 60)),
        (work_up, (10, 12)),
        (required, (3, 30)),
        (endless, (6, 60)),
        (cohort, (76, 760)),
    ]:
        yield from map(kind, sizes)

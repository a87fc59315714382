"""Small random diagrams, and all the strategies of each with their outcomes. It shares no code with the package."""

import itertools
import math
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from tests.engine.workups import enumeration

MOST_STRATEGIES, MOST_WORKUPS = 3000, 400


class Listed(NamedTuple):
    """`chances` has a row for each strategy and a column for each scenario, and `values` an array for each name."""

    chances: np.ndarray
    values: dict

    def mean(self, quantity, given=None):
        if given is None:
            return self.chances @ quantity
        with np.errstate(invalid="ignore"):
            return (self.chances @ (quantity * given)) / (self.chances @ (1.0 * given))

    def cvar(self, tail):
        order = np.argsort(self.values["total"])
        chances = self.chances[:, order]
        in_tail = np.diff(np.minimum(chances.cumsum(1), tail), prepend=0)
        return in_tail @ self.values["total"][order] / tail

    def statistics(self, random, decision):
        """Return some left sides, each with its value under every strategy."""
        total, first, state, choice = (self.values[name] for name in ("total", "u0", "c0", decision))
        level, tail = int(np.quantile(total, random.uniform(0.2, 0.8))), int(random.integers(5, 100))
        return {
            f"P(total < {level})": self.mean(total < level),
            f"P(total >= {level} and c0 == 1)": self.mean((total >= level) & (state == 1)),
            f"P({decision} == 1 | c0 == 1)": self.mean(choice == 1, state == 1),
            f"P(c0 == 1 | {decision} == 1)": self.mean(state == 1, choice == 1),
            "mean(total | c0 == 0)": self.mean(total, state == 0),
            "mean(u0)": self.mean(first),
            f"mean(max(u0, 0) - {decision})": self.mean(np.maximum(first, 0) - choice),
            f"cvar({tail}%)": self.cvar(tail / 100),
        }


def random_diagram(seed, memory=None):
    """Return a model document whose states are numbers, with few enough strategies to list."""
    random = np.random.default_rng(seed)
    while True:
        document = _document(random)
        document["memory"] = memory or document["memory"]
        counts = [len(node["options"]) ** _rows(document, known) for node, known in _decisions(document)]
        if 8 <= math.prod(counts) <= MOST_STRATEGIES:
            return document


def _document(random):
    document = {"memory": str(random.choice(["perfect", "limited"])), "chance": {}, "decisions": {}, "utilities": {}}
    sizes = {}

    def some(most):
        return [str(name) for name in random.permutation(list(sizes))[: random.integers(most + 1)]]

    for kind in ["c", *random.permutation(["c", "c", "d", "d", random.choice(["c", "d"])])]:
        name, size, parents = f"{kind}{sum(each[0] == kind for each in sizes)}", int(random.choice([2, 2, 3])), some(2)
        if kind == "d":
            document["decisions"][name] = {"options": list(range(size)), "observes": parents}
        else:
            weights = random.integers(name == "c0", 9, [*map(sizes.get, parents), size]) + np.eye(size)[0]
            table = weights / weights.sum(-1, keepdims=True)
            document["chance"][name] = {"states": list(range(size)), "parents": parents, "table": table.tolist()}
        sizes[name] = size
    for number in range(3):
        parents = list(dict.fromkeys([str(random.choice(list(document["decisions"]))), *some(2)]))
        table = random.integers(-20, 21, list(map(sizes.get, parents))).astype(object)
        if number == 2 and random.random() < 0.2:
            table.flat[0] = "forbidden"
        document["utilities"][f"u{number}"] = {"parents": parents, "table": table.tolist()}
    return document


def _sizes(document):
    nodes = document["chance"] | document["decisions"]
    return {name: len(node.get("states") or node["options"]) for name, node in nodes.items()}


def _rows(document, known):
    return math.prod(_sizes(document)[name] for name in known)


def _decisions(document):
    """Yield each decision with the nodes that its policy reads. Under recall, earlier choices follow from those."""
    seen = []
    for node in document["decisions"].values():
        if document["memory"] == "limited":
            yield node, node["observes"]
        else:
            seen = [*dict.fromkeys(seen + [name for name in node["observes"] if name in document["chance"]])]
            yield node, seen


def all_strategies(document):
    """Return the strategies that can reach no forbidden cell."""
    sizes = _sizes(document)
    values = dict(zip(sizes, np.indices(list(sizes.values())).reshape(len(sizes), -1)))
    chances = np.ones((1, math.prod(sizes.values())))
    for name, node in document["chance"].items():
        chances = chances * np.array(node["table"])[tuple(values[each] for each in [*node["parents"], name])]
    for name, (_, known) in zip(document["decisions"], _decisions(document)):
        rows = np.ravel_multi_index([values[each] for each in known], [sizes[each] for each in known]) if known else [0]
        policies = np.array(list(itertools.product(range(sizes[name]), repeat=_rows(document, known))))
        chances = (chances[:, None] * (policies[:, rows] == values[name])).reshape(-1, chances.shape[1])
    for name, node in document["utilities"].items():
        cells = np.array(node["table"], object)[tuple(values[each] for each in node["parents"])]
        chances = chances[chances @ (cells == "forbidden") == 0]
        values[name] = np.where(cells == "forbidden", 0, cells).astype(float)
    return Listed(chances, values | {"total": sum(values[name] for name in document["utilities"])})


def _without_recall(document, seed):
    """Add a decision before a lone work-up or after it, under limited memory. Return the strategies of the two."""
    random = np.random.default_rng(seed)
    seen = str(random.choice(["sign", "t0", "course", "care", "tested.t0"]))
    size = len(document["chance"][seen]["states"]) if seen in document["chance"] else 2
    table = random.normal(0, 30, (len(document["chance"]["cause"]["states"]), 2, 2)).tolist()
    document["utilities"]["end"] = {"parents": ["cause", "care", "other"], "table": table}
    strategies = []
    for policy in itertools.product(range(2), repeat=size):
        as_chance = {"other": {"parents": [seen], "table": np.eye(2)[list(policy)]}}
        strategies += enumeration.all_strategies(document | {"chance": document["chance"] | as_chance})
    other = {"other": {"options": ["x", "y"], "observes": [seen]}}
    decisions = other | document["decisions"] if seen == "sign" else document["decisions"] | other
    document.update(memory="limited", decisions=decisions)
    return strategies


def listed_workup(seed, memory="perfect"):
    """Return a work-up whose names are those of `random_diagram`, and its strategies in every order of testing."""
    for own_seed in itertools.count(1000 * seed):
        document = enumeration.random_workup(own_seed, most_tests=2, alone=memory == "limited")
        if _most_strategies(document, list(document["decisions"].values())) > MOST_WORKUPS:
            continue
        strategies = enumeration.all_strategies(document) if memory == "perfect" else _without_recall(document, seed)
        strategies = [each for each in strategies if enumeration.value(document, each) > -math.inf]
        if len(strategies) >= 8:
            break
    first = {"utilities": {"health": document["utilities"]["health"]}}

    def scenario(states):
        health = enumeration.total(first, states | {"paid": 0.0})
        return enumeration.total(document, states), health, states["cause"], states["care"]

    columns = {}
    cells = [
        (row, columns.setdefault(scenario(world.states), len(columns)), world.chance)
        for row, worlds in enumerate(strategies)
        for world in worlds
    ]
    rows, places, weights = zip(*cells)
    chances = np.zeros((len(strategies), len(columns)))
    np.add.at(chances, (rows, places), weights)
    document["utilities"]["u0"] = document["utilities"].pop("health")
    document["decisions"]["care"]["options"] = [0, 1]
    document["formulas"] = {"c0": "0 if cause == 'a' else 1 if cause == 'b' else 2"}
    return document, Listed(chances, dict(zip(("total", "u0", "c0", "care"), np.array(list(columns)).T)))


def _most_strategies(document, decisions, seen=frozenset()):
    """Return the number of strategies of these decisions, if their tests had no rules."""
    if not decisions:
        return 1

    def after_seeing(name):
        return _most_strategies(document, decisions, seen | {name}) ** len(document["chance"][name]["states"])

    if unseen := [name for name in decisions[0]["observes"] if name not in seen]:
        return after_seeing(unseen[0])
    testing = sum(after_seeing(name) for name in decisions[0].get("tests", ()) if name not in seen)
    return 2 * _most_strategies(document, decisions[1:], seen) + testing


def random_goal(listed, random, decision):
    """Return keywords for `solve`, and the best value among the listed strategies, or None if none qualifies."""
    statistics = listed.statistics(random, decision)
    texts = [str(text) for text in random.permutation(list(statistics))]
    keywords, qualifies = {"require": []}, np.ones(len(listed.chances), bool)
    for text in texts[: random.integers(4)]:
        values = statistics[text]
        if np.isnan(values).all():
            continue
        # A limit that some strategy attains exactly is the hardest for rounding.
        limit = float(np.nanquantile(values, random.random(), method=random.choice(["nearest", "linear"])))
        limit = min(max(limit, 0), 1) if text.startswith("P") else limit
        sign = 1 if text.startswith("cvar") or random.random() < 0.5 else -1
        keywords["require"].append(f"{text} {'>=' if sign > 0 else '<='} {limit!r}")
        qualifies &= ~(sign * (values - limit) < -1e-12)
    values = listed.mean(listed.values["total"])
    if not keywords["require"] or random.random() < 0.2:
        keywords["maximize"], values = texts[-1], statistics[texts[-1]]
    elif random.random() < 0.2:
        tolerance = keywords["risk_tolerance"] = float(random.choice([0.01, 8, 1000]))
        values = -tolerance * logsumexp(
            np.where(listed.chances > 0, -listed.values["total"] / tolerance, -np.inf), 1, listed.chances
        )
    values = values[qualifies & ~np.isnan(values)]
    return keywords, values.max() if len(values) else None

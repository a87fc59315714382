"""The view of the efficient frontier. Each strategy is named by its choices."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING

from influence.analysis.cost_effectiveness.frontier import Frontier, FrontierStrategy
from influence.analysis.cost_effectiveness.trade_off import TradeOff
from influence.analysis.strategies.choices import LONGEST_NAME, strategy_names
from influence.engine import Problem
from influence.model.continuous.strategies import cut_offs
from influence.model.tolerance import BELIEF_CHANGE_DECIMALS, LONG_SUM_ROUNDING, difference
from influence.reporting.blocks import Block, Column, Entry, Figure, Paragraph, Table
from influence.reporting.figures.axes import legend, plain_numbers
from influence.reporting.figures.charts import BLUE, GREY, VERMILION, chart
from influence.reporting.numbers import column_decimals, in_unit, percent, rounded, rounded_percent
from influence.reporting.views.common.glossary import explained
from influence.reporting.views.common.phrases import analysis_caveats
from influence.reporting.views.common.scenario import opening
from influence.reporting.views.registry import view

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_ROWS = 60
MOST_MARKS = 20


@view.register
def show(result: Frontier) -> Iterator[Block]:
    """Yield the whole answer of `influence frontier`."""
    yield from opening(result.problem)
    yield from explained(body(result))


def body(result: Frontier) -> Iterator[Block]:
    """Yield the answer without its opening."""
    yield Paragraph(_lead(result), "lead")
    yield from analysis_caveats(result.problem, result.gap)
    yield _figure(result)
    yield _strategy_table(result)
    yield from _step_table(result)
    yield from _choice_table(result)
    yield from _testing_table(result)


def ratio_title(problem: Problem, trade_off: TradeOff) -> str:
    """Return the unit of an ICER, such as "GBP per QALY"."""
    criteria = problem.diagram.model.criteria
    units = [criteria[name].unit or criteria[name].label or name for name in (trade_off.cost, trade_off.effect)]
    return " per ".join(units)


def criterion_title(problem: Problem, name: str) -> str:
    criterion = problem.diagram.model.criteria[name]
    return in_unit(criterion.label or name, criterion.unit)


def _names(result: Frontier) -> list[str]:
    """Return a name for each efficient strategy and then each other."""
    return strategy_names([each.choices for each in (*result.strategies, *result.others)])


def _lead(result: Frontier) -> str:
    count, own_ratio, best = len(result.strategies), result.trade_off.ratio, _names(result)[result.best]
    if count == 1:
        return f"One strategy is best on both criteria: {best}."
    unit = ratio_title(result.problem, result.trade_off)
    weights = "own weights" if own_ratio is None else rounded(own_ratio, unit)
    text = f"{count:,} strategies are efficient. At the model's {weights}, the best is {best}"
    icer = result.strategies[result.best].ratio
    if icer is None:
        return f"{text}, which is also the cheapest."
    return f"{text}, with an ICER of {rounded(icer, unit)} over {_names(result)[result.best - 1]}."


def icer_text(result: Frontier) -> str:
    """Return the ICERs of the steps to and from the best strategy, between which it stays the best."""
    names, best, unit = _names(result), result.best, ratio_title(result.problem, result.trade_off)
    if len(result.strategies) == 1:
        return "No strategy does better on either criterion."
    names = [name if len(name) <= LONGEST_NAME else f"the frontier's strategy {at}" for at, name in enumerate(names, 1)]
    icer, *further = (each.ratio or 0.0 for each in result.strategies[best:])
    sentences = [
        f"Its ICER is {rounded(icer, unit)} over {names[best - 1]}." if best else "It is the cheapest strategy."
    ]
    if best and (change := _step_text(result, best)):
        sentences.append(f"Above all, it {change}.")
    if further:
        sentences.append(f"The next step up, to {names[best + 1]}, has an ICER of {rounded(further[0], unit)}.")
    if further and (change := _step_text(result, best + 1)):
        sentences.append(f"Above all, that one {change}.")
    if result.trade_off.ratio is not None:
        sentences.append(f"The model's threshold is {rounded(result.trade_off.ratio, unit)}.")
    if result.problem.goal.requirements:
        sentences.append("Those are all among the strategies that qualify.")
    if cut_offs(result.strategies[best].strategy):
        sentences.append("A cut-off can move by small steps, whose ICERs come ever nearer to the threshold.")
    return " ".join(sentences)


def _step_text(result: Frontier, position: int) -> str:
    """Return the test and the final choice that rise most at this step along a frontier of work-ups."""
    old, new = result.strategies[position - 1 : position + 1]
    tests = {result.problem.diagram.nodes[name].title: shares for name, shares in _rising(old.tests, new.tests).items()}
    clauses = [_largest_rise("tests", tests), _largest_rise("chooses", _rising(old.options, new.options))]
    return ", and ".join(filter(None, clauses))


def _rising(old: Mapping[str, float] | None, new: Mapping[str, float] | None) -> dict[str, tuple[float, float]]:
    """Return each share of the cases that rises visibly, as it was and as it becomes."""
    pairs = {name: ((old or {}).get(name, 0.0), share) for name, share in (new or {}).items()}
    return {name: (was, now) for name, (was, now) in pairs.items() if now > was and percent(now) != percent(was)}


def _largest_rise(verb: str, shares: Mapping[str, tuple[float, float]]) -> str:
    if not shares:
        return ""
    name = max(shares, key=lambda name: round(shares[name][1] - shares[name][0], BELIEF_CHANGE_DECIMALS))
    was, now = map(rounded_percent, shares[name])
    if was == now:
        was, now = map(percent, shares[name])
    return f"{verb} {name} in {now} of cases instead of {was}"


def increment_text(problem: Problem, new: Mapping[str, float], old: Mapping[str, float]) -> str:
    """Return how one strategy's two criteria differ from another's, with the ICER if that is a trade."""
    trade_off, criteria = TradeOff.of(problem), problem.diagram.model.criteria
    changes = {name: difference(new[name], old[name], LONG_SUM_ROUNDING) for name in (trade_off.cost, trade_off.effect)}
    text = " and ".join(
        f"{criteria[name].label or name} is "
        + (f"{rounded(abs(change), criteria[name].unit)} {'higher' if change > 0 else 'lower'}" if change else "equal")
        for name, change in changes.items()
    )
    cost, effect = -trade_off.cost_sign * changes[trade_off.cost], trade_off.effect_sign * changes[trade_off.effect]
    if cost * effect <= 0:
        return f"{text}, which is no trade-off between the two."
    ratio = rounded(cost / effect, ratio_title(problem, trade_off))
    return f"{text}: an ICER of {ratio}." if cost > 0 else f"{text}: a saving of {ratio} given up."


def _strategy_table(result: Frontier) -> Table:
    problem, trade_off, names = result.problem, result.trade_off, _names(result)
    count, steps = len(result.strategies), result.increments
    rows: list[list[Entry]] = []
    for name, each, step in zip(names[:MOST_ROWS], result.strategies, [(None, None), *steps]):
        effect, cost = _place(trade_off, each)
        rows.append([name, cost, effect, *step, each.ratio])
    for name, each in zip(names[count:], result.others):
        effect, cost = _place(trade_off, each)
        rows.append([name, cost, effect, None, None, each.status])
    # The totals get the decimals of the steps between them, which may be small beside them.
    cost_decimals, effect_decimals = (column_decimals(each) for each in zip(*steps)) if steps else (None, None)
    cost_title, effect_title = (criterion_title(problem, name) for name in (trade_off.cost, trade_off.effect))
    columns = [
        Column("Strategy"),
        Column(cost_title, "number", cost_decimals),
        Column(effect_title, "number", effect_decimals),
        Column(f"Incremental {cost_title}", "number", cost_decimals),
        Column(f"Incremental {effect_title}", "number", effect_decimals),
        Column(f"ICER ({ratio_title(problem, trade_off)})", "number"),
    ]
    notes = []
    if count > 1:
        notes.append("Each increment is over the efficient strategy above.")
    if any(each.status.endswith("dominated") for each in result.others):
        notes.append("A dominated strategy is beaten by another; an extendedly dominated one by a mixture of two.")
    if count > MOST_ROWS:
        notes.append(f"The cheapest {MOST_ROWS} of {count:,}; --json has them all.")
    return Table(columns, rows, note=" ".join(notes))


def _step_table(result: Frontier) -> Iterator[Block]:
    """Yield what each step along a frontier of work-ups changes, as their names are mostly numbers."""
    names = _names(result)[: min(len(result.strategies), MOST_ROWS)]
    rows = [[name, _step_text(result, at)] for at, name in enumerate(names) if at]
    if any(change for _, change in rows):
        yield Table([Column("Strategy"), Column("Beside the one before, it")], rows, "What each step adds most")


def _choice_table(result: Frontier) -> Iterator[Block]:
    names, count = _names(result), len(result.strategies)
    shown = [*zip(names, result.strategies[:MOST_ROWS]), *zip(names[count:], result.others)]
    return choice_table(result.problem, {name: each.choices for name, each in shown}, "What each strategy does")


def choice_table(problem: Problem, choices: Mapping[str, Mapping[str, str]], title: str) -> Iterator[Block]:
    """Yield what each named strategy does at its first decisions, unless the names say it all."""
    decisions = next(iter(choices.values()))
    is_whole = len(decisions) == len(problem.open_decisions)
    if is_whole and all(", then ".join(own.values()) == name for name, own in choices.items()):
        return
    columns = [Column("Strategy"), *(Column(problem.diagram.nodes[name].title) for name in decisions)]
    note = "" if is_whole else "Only the first decisions are shown; solve at a ratio to see a whole strategy."
    yield Table(columns, [[name, *own.values()] for name, own in choices.items()], title, note)


def _testing_table(result: Frontier) -> Iterator[Block]:
    """Yield how often each efficient work-up does each test, which tells apart those that open alike."""
    shown = list(zip(_names(result), result.strategies[:MOST_ROWS]))
    if tests := next((each.tests for _, each in shown if each.tests), None):
        columns = [Column(result.problem.diagram.nodes[test].title, "probability", 0) for test in tests]
        rows: list[list[Entry]] = [[name, *map((each.tests or {}).get, tests)] for name, each in shown]
        yield Table([Column("Strategy"), *columns], rows, "How often each test is done")


def _place(trade_off: TradeOff, strategy: FrontierStrategy) -> tuple[float, float]:
    """Return the strategy's effect and cost, which are its coordinates in the chart."""
    return strategy.criteria[trade_off.effect], strategy.criteria[trade_off.cost]


def _figure(result: Frontier) -> Figure:
    """Return the chart of the cost-effectiveness plane."""
    alt = "Cost against effect, with the efficient strategies joined by a line."
    return chart("frontier", "Efficient frontier", alt, partial(_draw, result), height=4)


def _draw(result: Frontier, axes: "Axes") -> None:
    problem, trade_off = result.problem, result.trade_off
    efficient = [_place(trade_off, strategy) for strategy in result.strategies]
    others = [_place(trade_off, strategy) for strategy in result.others]
    handles = axes.plot(*zip(*efficient), "o-", color=BLUE)
    handles += axes.plot(*efficient[result.best], "o", color=VERMILION, fillstyle="none", markersize=13)
    labels = ["efficient", "best in the model"]
    if others:
        handles += axes.plot(*zip(*others), "x", color=GREY)
        labels.append("not efficient")
    for position, (name, place) in enumerate(zip(_names(result), [*efficient, *others])):
        if len(efficient) + len(others) <= MOST_MARKS or position == result.best:
            axes.annotate(name, place, xytext=(8, -12 if position < len(efficient) else 6), textcoords="offset points")
    axes.margins(0.15)
    axes.set(
        xlabel=criterion_title(problem, trade_off.effect),
        ylabel=criterion_title(problem, trade_off.cost),
    )
    plain_numbers(axes.xaxis, axes.yaxis)
    legend(axes, handles, labels)

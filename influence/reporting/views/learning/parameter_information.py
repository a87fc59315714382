"""The view of the value of learning a group of parameters."""

from collections.abc import Iterator
from functools import partial

from influence.analysis.information.parameter_information import ParameterInformation
from influence.analysis.information.valued_draws import ValuedDraws
from influence.model.errors import listed
from influence.reporting.blocks import Block, Paragraph
from influence.reporting.figures.axes import bars_height, ranked_bars
from influence.reporting.figures.charts import chart
from influence.reporting.numbers import in_unit, percent, with_error
from influence.reporting.views.common.coverage import single_sample_only
from influence.reporting.views.common.scenario import opening
from influence.reporting.views.registry import view
from influence.reporting.views.results.requirements import RIVALS_NOTE


@view.register
def show(result: ParameterInformation) -> Iterator[Block]:
    """Yield the whole answer of `influence voi` for parameters."""
    model = result.problem.diagram.model
    labels = {name: parameter.label for name, parameter in model.parameters.items()}
    titles = listed(labels.get(name) or name for name in result.parameters)
    yield from opening(result.problem)
    yield from single_sample_only(result.problem)
    yield Paragraph(
        f"Value of knowing {titles} before deciding: {with_error(result.value, result.error, model.unit)}", "lead"
    )
    yield Paragraph(f"The chance that the advice would then change is {percent(round(result.chance_of_change, 3))}.")
    yield from method_notes(result.draws)
    title = in_unit("Value of knowing it for certain", model.unit)
    draw = partial(ranked_bars, labels=[titles], values=[result.value], errors=[result.error], title=title)
    yield chart("voi", "The value of information", "A bar for the value of knowing them.", draw, bars_height(1))


def method_notes(draws: ValuedDraws) -> Iterator[Block]:
    """Yield what the figures rest on."""
    sentences = [f"From {draws.count:,} draws with seed {draws.seed}; ± is one standard error."]
    if draws.problem.conditions.evidence:
        sentences.append(f"Each weighs as it explains the evidence; they are as good as {draws.effective_count:,}.")
    if draws.kept:
        sentences.append(RIVALS_NOTE)
    elif not draws.is_exact:
        sentences.append(
            "Not every strategy was tried in every draw: what the others add is estimated, "
            "and the advice may change more often than is shown."
        )
    if draws.problem.scores_read:
        sentences.append("A cut-off that moves counts as a change of advice.")
    yield Paragraph(" ".join(sentences), "note")

"""A slider for each parameter."""

import math
from collections.abc import Iterator, Mapping

from influence.model.binding.parameters import shape_parameters, single_number
from influence.model.diagram import Diagram
from influence.model.formula.numerals import show_number, significant
from influence.model.formula.parsing import Formula
from influence.model.json_types import JsonObject


def sliders(diagram: Diagram, start: Mapping[str, float]) -> Iterator[JsonObject]:
    """Yield each parameter's slider, which reaches the value at the `start` too. A formula with no range has none."""
    shaping = shape_parameters(diagram.model)
    for name, parameter in diagram.model.parameters.items():
        usual = float(diagram.model.diagram.values[name])
        is_count = name in shaping and usual.is_integer()
        if parameter.range:
            low, high = sorted(single_number(end, diagram.values) for end in parameter.range)
        else:
            low, high = sorted(_default_ends(max(usual, start.get(name, usual), key=abs), is_count))
        yield {
            "name": name,
            "label": parameter.label or name,
            "value": show_number(significant(float(diagram.values[name]), 12)),
            "low": low,
            "high": high,
            "step": 1 if is_count else _step(high - low),
            "slides": bool(parameter.range) or not isinstance(parameter.value, Formula),
        }


def _default_ends(usual: float, is_count: bool) -> tuple[float, float]:
    """Return ends from nothing to twice the value in the file, but not past 1 for what may be a probability."""
    if usual == 0 or 0.5 < usual <= 1:
        return 0.0, 1.0
    least = 1.0 if is_count else 0.0
    return least, 2 * usual


def _step(width: float) -> float:
    """Return the power of ten that cuts a slider into 50 to 500 steps."""
    return 10.0 ** math.floor(math.log10(width or 1) - 1.7)

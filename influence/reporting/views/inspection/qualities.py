"""A lot's quality, and how its positives arise, in words."""

import numpy as np

from influence.inspection.operating_curves.assessment import Assessment
from influence.inspection.operating_curves.process import MODELS, Process
from influence.model.formula.numerals import significant
from influence.reporting.numbers import amount

WITHOUT_FALSE_ALARMS = "There are no false alarms if each positive is confirmed before it counts."


def rate_text(rate: float) -> str:
    """Return a defect rate as a percentage. It needs significant digits, where a probability needs decimals."""
    if 0 < rate < 1e-12:
        return f"{rate * 100:.2g}%"
    return f"{np.format_float_positional(rate * 100, 4, fractional=False, trim='-')}%"


def concentration_text(per_gram: float) -> str:
    """Return a concentration as a microbiologist says it."""
    if per_gram < 1:
        return f"1 cell in {amount(significant(1 / per_gram, 3))} g"
    return f"{amount(significant(per_gram, 3))} cfu/g"


def quality_text(assessment: Assessment, quality: float) -> str:
    """Return a lot's quality in the terms of an assessment."""
    if assessment.procedure.is_about_concentration:
        return amount(round(quality, 3))
    return f"{amount(significant(quality, 4) * 1e6)} ppm" if assessment.in_ppm else rate_text(quality)


def quality_title(assessment: Assessment) -> str:
    """Return the title of a column of qualities."""
    if assessment.procedure.is_about_concentration:
        return "Mean log10 cfu/g"
    return "Defects per unit" if assessment.is_per_unit else "Defective"


def process_text(process: Process) -> str:
    """Return a sentence on the model, the lot and the test."""
    test = process.sampling
    lot = f", lots of {process.lot_size:,}" if process.lot_size else ""
    errors = f"sensitivity {rate_text(test.sensitivity)}, specificity {rate_text(test.specificity)}"
    if process.model not in MODELS and test.is_perfect:
        return f"{process.model.capitalize()} model{lot}."
    return f"{process.model.capitalize()} model{lot}, {'a test with no errors' if test.is_perfect else errors}."

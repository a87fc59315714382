"""When two numbers count as equal. Every tolerance for rounding is here."""

import math

import numpy as np

# The same sum taken in another order agrees to within this share of its terms.
ROUNDING = 1e-12
# A single step of arithmetic, such as one mixture of value vectors, is ten times as exact.
STEP_ROUNDING = 1e-13
# Sums over every count in a lot, and ratios of two such sums, are a tenth as exact.
LONG_SUM_ROUNDING = 1e-11
# A probability that is worked out through logarithms may pass 1 by this much.
PROBABILITY_ROUNDING = 1e-9
# A strategy that comes within this share of the upper bound is called optimal.
OPTIMALITY_GAP = 1e-9
# A gap within this share of the bound is not worth the whole time limit.
SMALL_GAP = 1e-3
# A gap within this share of the bound is worth only a brief try at closing it.
NEGLIGIBLE_GAP = 1e-6
# A requirement that is missed by no more than this share of its size is met.
REQUIREMENT_ROUNDING = 1e-10
# It stands in for a weight of 0 that is divided by.
TINY = 1e-300

# Tables and formulas

# The most by which a number changes, relatively, when it is written with 15 digits.
FIFTEENTH_DIGIT = 5e-15
# A number in a mixture is the state that it matches within this share.
POINT_MASS_ROUNDING = 1e-14
# However large a number is, it never matches a state that is further off than this.
WIDEST_STATE_MATCH = 0.001
# Probabilities and weights, as people type them, sum to 1 within this.
TYPED_SUM_ROUNDING = 1e-6
# A row that was rounded to a few digits may miss 1 by this much, if that is small beside each of its entries.
COARSE_SUM_ROUNDING = 1e-3
# A sum that misses 1 by just such a tolerance in decimals is allowed this factor more in binary.
BINARY_SUM_MARGIN = 1.000001
# What other probabilities leave of 1 is tested for being rounding error only if it is below this.
LARGEST_ROUNDED_REST = 1e-6
# A row whose sum is this close to 1 gains nothing from being divided by it.
NORMALISED_SUM_ROUNDING = 1e-15

# Files

# A row may miss 1 by this much where the tool that wrote it does not rescale rows.
IMPORTED_ROW_TOLERANCE = 1e-3
# A row that misses 1 by no more is left for the model to rescale, so that a converted file shows what was typed.
LAST_DIGITS_ROUNDING = 1e-6

# Inspections

# A chance that is summed over every count in a lot is exact to so many decimals.
LONG_SUM_DECIMALS = 11
# Wald's line passes through a whole count if it comes this near.
WALD_LINE_ROUNDING = 1e-9
# Two plans whose mean draws agree to within this share draw alike.
MEAN_DRAWS_ROUNDING = 1e-9

# A rate times a lot's size is a whole number of units if it comes within this share of one.
WHOLE_UNITS_ROUNDING = 1e-14
# One less a chance of acceptance is exact to so many decimals.
REJECTION_DECIMALS = 9
# The rates of a grid are rounded to so many decimals, so that they print as round numbers.
GRID_RATE_DECIMALS = 15

# Sensitivity

# A range holds a whole number of steps if it falls short by no more than this share of one.
STEP_COUNT_ROUNDING = 1e-9
# A switch is located to this share of its own size,
SWITCH_PRECISION = 4e-10
# or, if it is at zero, to this share of the range.
SWITCH_PRECISION_AT_ZERO = 1e-24
# A switch within this share of the range from zero, or from an end, may be a tie at that very point.
SWITCH_AT_LANDMARK = 1e-9
# Two totals that differ by this share differ only in their last binary digits.
LAST_DIGITS = 4e-16
# A lead of one strategy over another shows in their totals from this share of them.
VISIBLE_LEAD = 1e-14
# What rounding can make of a tie between two strategies' totals, over many steps.
STRATEGY_TIE = 1e-13
# The solver calls a near miss a tie, so it may change its mind this far from a crossing, as a share of the place.
SOLVER_TIE_REACH = 1e-5
# The extremes of a tornado's bar are found to this share of its swing,
EXTREME_PRECISION = 1e-8
# or, at a jump, until the search has narrowed to this share of the range.
EXTREME_PRECISION_AT_JUMP = 1e-12

# Uncertainty

# Values that differ by less than this share of their size are too close for a histogram's bins to tell apart.
HISTOGRAM_RESOLUTION = 1e-9

# Reports

# A probability this close to 1 is shown as certain.
CERTAINTY_ROUNDING = 1e-14
# A number is first rounded to so many digits, so that the order of a sum cannot tip a half either way.
TRUSTED_DIGITS = 13
# Changes of belief that agree to so many decimals rank as equal.
BELIEF_CHANGE_DECIMALS = 12


def exceeds(more: float, less: float, share: float = ROUNDING) -> bool:
    """Return whether `more` is above `less` by more than rounding."""
    if math.isinf(more) or math.isinf(less):
        return more > less
    return more - less > share * max(abs(more), abs(less))


def excess(more: float, less: float) -> float:
    """Return how far `more` is above `less`, or 0 if that is no more than rounding."""
    return more - less if exceeds(more, less) else 0.0


def difference(one: float, other: float, share: float = ROUNDING) -> float:
    """Return `one` less `other`, or 0 if they differ only by rounding or are the same infinity."""
    return one - other if exceeds(max(one, other), min(one, other), share) else 0.0


def without_rounding(differences: np.ndarray, sizes: np.ndarray | float, share: float = ROUNDING) -> np.ndarray:
    """Return `differences` with 0 for each that is only the rounding of terms of these `sizes`."""
    return np.where(np.abs(differences) <= share * np.abs(sizes), 0.0, differences)

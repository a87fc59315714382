"""Many histories of a network at once, their places in its tables, and their weights."""

from collections.abc import Sequence

import numpy as np

from influence.model.network import Network

Histories = dict[int, np.ndarray]  # for each variable with several states, its state in each history


def table_rows(network: Network, variables: Sequence[int], histories: Histories, count: int) -> np.ndarray:
    """Return the position of each of `count` histories in a flattened table over `variables`."""
    shape = max([(count,), *(histories[variable].shape for variable in variables)], key=len)
    rows = np.zeros(shape, np.min_scalar_type(network.cells(variables)))  # narrow numbers are quicker
    for variable in variables:
        rows *= network.sizes[variable]
        rows += histories[variable]
    return rows.astype(np.intp)


def normalised(log_weights: np.ndarray) -> np.ndarray:
    """Return the weights as shares of their sum, or all 0 if every one is."""
    weights = np.exp(log_weights - log_weights.max(initial=-1e300))
    return weights / max(weights.sum(), 1)

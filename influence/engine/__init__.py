"""The engine: networks in, numbers out. Other packages use it through these names alone."""

from influence.engine.algebra.logarithmic import lottery_values
from influence.engine.contraction import log_of, log_sum
from influence.engine.inference.impossible_rows import require_unreachable
from influence.engine.inference.marginals import (
    evaluation_cost,
    joint_posterior,
    marginal,
    network_value,
    tables_in_plan_order,
)
from influence.engine.inference.option_values import OptionValues, off_path_option_values, option_values
from influence.engine.inference.posteriors import posteriors
from influence.engine.learning.case_propagation import CasePropagation
from influence.engine.method import CostEstimate
from influence.engine.objective import EXPECTED_UTILITY, RISK_TOLERANCE, Objective
from influence.engine.outcome import BatchOutcome, Outcome, member_strategy
from influence.engine.planning.requisite import unused_tables
from influence.engine.problems.averaged_problem import AveragedProblem
from influence.engine.problems.conditions import NO_CONDITIONS, Conditions
from influence.engine.problems.contributions import MOST_SCENARIOS, Contributions, Payoffs, PayoffScenario, heaviest
from influence.engine.problems.network_problem import NetworkProblem, with_information
from influence.engine.problems.problem import (
    Attainment,
    Draws,
    InformationArcs,
    InformedOptimum,
    Problem,
    Settings,
    StagedAdvice,
)
from influence.engine.problems.strategy_diff import MOST_CHANGES, Change, StrategyDiff
from influence.engine.sampling.estimates import SimulatedValue, sampled_posteriors
from influence.engine.segment import Segment
from influence.engine.solver import optimise
from influence.engine.ties import first_best, term_sizes, tied_with
from influence.engine.workups.following import ROUTE

__all__ = [
    "EXPECTED_UTILITY",
    "MOST_CHANGES",
    "MOST_SCENARIOS",
    "NO_CONDITIONS",
    "RISK_TOLERANCE",
    "ROUTE",
    "Attainment",
    "AveragedProblem",
    "BatchOutcome",
    "CasePropagation",
    "Change",
    "Conditions",
    "Contributions",
    "CostEstimate",
    "Draws",
    "InformationArcs",
    "InformedOptimum",
    "NetworkProblem",
    "Objective",
    "OptionValues",
    "Outcome",
    "PayoffScenario",
    "Payoffs",
    "Problem",
    "Segment",
    "Settings",
    "SimulatedValue",
    "StagedAdvice",
    "StrategyDiff",
    "evaluation_cost",
    "first_best",
    "heaviest",
    "joint_posterior",
    "log_of",
    "log_sum",
    "lottery_values",
    "marginal",
    "member_strategy",
    "network_value",
    "off_path_option_values",
    "optimise",
    "option_values",
    "posteriors",
    "require_unreachable",
    "sampled_posteriors",
    "tables_in_plan_order",
    "term_sizes",
    "tied_with",
    "unused_tables",
    "with_information",
]

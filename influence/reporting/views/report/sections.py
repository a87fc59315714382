"""The sections of a decision report and of a belief report, in the order in which a manager needs them.

A section sees only its report's contents, which hold one recommended strategy and no other. Those of a report on a
plan are in `sampling_plans.py`, which no other report imports.
"""

from influence.analysis.report.contents import BeliefContents, DecisionContents
from influence.reporting.views.report import analyses, assumptions, beliefs, cut_offs, decision, diagram, strategy
from influence.reporting.views.report.builder import ReportSection, left_out_section

DECISION_SECTIONS: list[ReportSection[DecisionContents]] = [
    ReportSection("recommendation", "Recommendation", decision.recommendation_section),
    ReportSection("plans", "Sampling plans", decision.refused_plans_section, command="plan optimize"),
    ReportSection("model", "The model", diagram.decision_model_section),
    ReportSection("strategy", "The strategy", strategy.strategy_section),
    ReportSection("cut-off", "The cut-off", cut_offs.cut_off_section, command="solve"),
    ReportSection("results", "What a result would tell you", beliefs.results_section, command="query"),
    ReportSection("trace", "The course over the periods", beliefs.trace_section, command="query"),
    ReportSection("risk", "The risk", analyses.risk_section, command="risk"),
    ReportSection("trade-off", "The trade-off", analyses.frontier_section, command="frontier"),
    ReportSection("information", "The value of information", analyses.information_section, command="voi"),
    ReportSection("sensitivity", "When the advice would change", analyses.sensitivity_section, command="tornado"),
    ReportSection("uncertainty", "Uncertain parameters", analyses.uncertainty_section, command="uncertainty"),
    ReportSection("study", "The value of a study", analyses.study_section),
    ReportSection(None, "Left out", left_out_section),
    ReportSection("assumptions", "Assumptions", assumptions.assumptions_section),
]

BELIEF_SECTIONS: list[ReportSection[BeliefContents]] = [
    ReportSection("beliefs", "What to believe", beliefs.summary_section),
    ReportSection("model", "The model", diagram.belief_model_section),
    ReportSection(None, "Left out", left_out_section),
    ReportSection("assumptions", "Assumptions", assumptions.assumptions_section),
]

"""Putting a report together from a list of sections.

Whatever a section writes, the builder gives each column one number of decimals, explains each term of art where it
first appears, and names each section that is missing.
"""

import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Generic, TypeVar

from attrs import Factory, define, frozen

from influence.analysis.report.contents import ReportContents
from influence.analysis.report.left_out import TooSlowForReportError, content_or_reason
from influence.model.errors import Fault, InfluenceError
from influence.model.formula.numerals import show_number
from influence.model.remedies import COMMAND_LINE
from influence.reporting.blocks import Block, Heading, Paragraph
from influence.reporting.numbers import with_even_decimals
from influence.reporting.origin import Origin
from influence.reporting.views.common.glossary import explained
from influence.reporting.views.common.scenario import scenario_lines

Contents = TypeVar("Contents", bound=ReportContents)

MAXIMIZING_COMMANDS = ("solve", "evaluate", "risk", "sweep", "report")
RISK_NEUTRAL_COMMANDS = ("query", "plan optimize")  # which take no risk tolerance
PLAN_COMMANDS = ("risk", "tornado", "uncertainty")  # which can follow a plan


@define
class ReportDraft(Generic[Contents]):
    """What each section is written from.

    `output` is the report's own name, and `rules_file` that of the file beside it that can hold every rule.
    `left_out` tells of the sections so far that could not be made.
    """

    contents: Contents
    origin: Origin
    output: str
    rules_file: str
    left_out: list[Block] = Factory(list)

    @property
    def title(self) -> str:
        model = self.contents.problem.diagram.model
        return model.title or model.label or (self.origin.model if model.source else "Report")

    def wants(self, key: str | None) -> bool:
        """Return whether the section with this key is to be written. One that has none always is."""
        return key is None or not self.origin.sections or key in self.origin.sections

    def command(self, name: str, *more: str) -> Paragraph:
        """Return the command `name` as it is typed for this model and scenario."""
        words = ["influence", *name.split(), self.origin.model, *self.origin.options]
        tolerance = self.contents.problem.objective.risk_tolerance
        if tolerance is not None and name not in RISK_NEUTRAL_COMMANDS:
            words += ["--risk-tolerance", show_number(tolerance)]
        goal, own = self.contents.problem.goal, self.contents.problem.diagram.model.require
        if self.contents.problem.case_evidence and name not in (*MAXIMIZING_COMMANDS, "query"):
            words += ["--ignore-require"] if own else []
        elif name != "query":
            words += [word for each in goal.requirements if each not in own for word in ("--require", each.text)]
        if goal.maximizes and name in MAXIMIZING_COMMANDS:
            words += ["--maximize", goal.maximizes.text]
        if name in PLAN_COMMANDS:
            words += self.origin.plan_options
        return Paragraph(shlex.join([*words, *more]), "code")


@frozen
class ReportSection(Generic[Contents]):
    """A title, and what to write under it. A section with nothing to say does not appear.

    The reader chooses it by its `key`; with none it is always there. One that has a `command`, which gives its
    analysis alone, is left out if that analysis is refused.
    """

    key: str | None
    title: str
    write: Callable[[ReportDraft[Contents]], Iterable[Block]]
    command: str | None = None
    own_page: bool = False


def build(
    contents: Contents, sections: Sequence[ReportSection[Contents]], origin: Origin, output: str, rules_file: str
) -> list[Block]:
    """Return the report's opening, and then each section under its heading."""
    draft = ReportDraft(contents, origin, output, rules_file)
    blocks = list(_opening(draft))
    for section in sections:
        if draft.wants(section.key) and (body := _body(draft, section)):
            blocks += [Heading(section.title, own_page=section.own_page), *body]
    return with_even_decimals(explained(blocks))


def left_out_section(draft: ReportDraft[Contents]) -> list[Block]:
    """Return the reasons why the sections so far are missing."""
    return draft.left_out


def _opening(draft: ReportDraft[Contents]) -> Iterator[Block]:
    problem = draft.contents.problem
    model = problem.diagram.model
    yield Heading(draft.title, 1)
    if model.description:
        yield Paragraph(" ".join(model.description.split()))
    for text in (*scenario_lines(problem), *problem.warnings):
        yield Paragraph(text, "warning")
    for text in model.notes:
        yield Paragraph(text, "note")


def _body(draft: ReportDraft[Contents], section: ReportSection[Contents]) -> list[Block]:
    """Return a section's blocks or, if it is left out, note why and return none."""
    if section.command is None:
        body = list(section.write(draft))
    else:
        written = content_or_reason(lambda: list(section.write(draft)))
        if isinstance(written, InfluenceError):
            draft.left_out.append(Paragraph(f"{section.title}: {reason_text(written)}. To run it alone:"))
            draft.left_out.append(draft.command(section.command))
            return []
        body = written
    if not body and section.key in draft.origin.sections:
        draft.left_out.append(Paragraph(f"{section.title}: it does not apply to this model."))
    return body


def reason_text(reason: InfluenceError) -> str:
    """Return the reason without its place, as a file's folders would tell a reader about the author's machine."""
    if isinstance(reason, TooSlowForReportError):
        return f"{reason.faults[0].text}, unless --time-limit is raised"
    texts = [Fault(fault.text, remedies=fault.remedies).describe(COMMAND_LINE) for fault in reason.faults]
    return "; ".join(texts).rstrip(".")

"""A report, and writing it in the format that a file's extension names."""

from collections.abc import Callable, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from attrs import frozen

from influence.engine import Problem
from influence.formats.files import write_file, writing
from influence.model.display import Displayed
from influence.model.errors import Fault, InfluenceError
from influence.reporting.blocks import Block
from influence.reporting.origin import Origin

# The analyses, their views and the layouts are imported on use: `draw` and the explorer import this module too.
if TYPE_CHECKING:
    from influence.analysis.report.contents import ReportContents
    from influence.reporting.views.report.builder import Contents, ReportSection
    from influence.results.solution import Solution

KINDS = {".html": "html", ".htm": "html", ".md": "markdown", ".xlsx": "xlsx", ".docx": "word"}
RULES_FILE = "rules.csv"


@frozen(eq=False, repr=False)
class Report(Displayed):
    """A decision report or, for a Bayesian network, a belief report. It shows itself in a notebook."""

    contents: "ReportContents"
    origin: Origin
    _build: Callable[[str, str], list[Block]]

    @classmethod
    def of(cls, contents: "Contents", sections: "Sequence[ReportSection[Contents]]", origin: Origin) -> "Report":
        """Return the report with these sections, or refuse it if its `origin` asks for another."""
        from influence.reporting.views.report.builder import build

        known = [section.key for section in sections if section.key]
        for key in origin.sections:
            if key not in known:
                raise InfluenceError(f"this report has no section '{key}'; it has {', '.join(known)}")
        return cls(contents, origin, partial(build, contents, sections, origin))

    @property
    def problem(self) -> Problem:
        """The model with the scenario that is reported on."""
        return self.contents.problem

    @property
    def warnings(self) -> list[str]:
        """Signs that the model may not say what its author meant."""
        return self.problem.warnings

    def blocks(self, output: str = "report.html", rules: str = "") -> list[Block]:
        """Return its blocks. `output` is its own name, and `rules` that of the file with the rules left out."""
        return self._build(output, rules)

    def to_html(self) -> str:
        """Return the page, which needs no other file."""
        from influence.reporting.layouts.html import to_page

        return to_page(self.blocks())

    def save(self, output: str | PathLike[str]) -> None:
        """Write it as .html, .docx, .md or .xlsx. Markdown's figures, and rules too many to print, go in NAME_files."""
        path = Path(output)
        blocks = self.blocks(path.name, rules=f"{_folder(path).name}/{RULES_FILE}")
        save_blocks(blocks, output, self.origin.files, self.contents.solution_to_export)

    def __repr__(self) -> str:
        return f"Report({self.origin.model!r})"


def save_blocks(
    blocks: list[Block],
    output: str | PathLike[str],
    inputs: Sequence[str],
    solution: "Solution | None" = None,
) -> None:
    """Write blocks in the format that the extension names, with Markdown's figures and a solution's rules beside it."""
    from influence.reporting.export import export_rules

    kind, folder = report_kind(output), _folder(Path(output))
    # The report itself appears last, and only if all that it refers to has been written.
    with writing(output, inputs) as file:
        document, figures = _laid_out(blocks, kind, folder.name)
        file.write(document)
        if figures or solution:
            folder.mkdir(exist_ok=True)
        if solution:
            export_rules(solution, folder / RULES_FILE, inputs)
        for name, figure in figures.items():
            write_file(folder / name, figure, inputs)


def _folder(report: Path) -> Path:
    return report.with_name(f"{report.stem}_files")


def report_kind(output: str | PathLike[str]) -> str:
    """Return the format that a file's extension names, or refuse it."""
    suffix = Path(output).suffix.lower()
    if suffix in KINDS:
        return KINDS[suffix]
    text = "its extension names no report format; use .html, .docx, .md or .xlsx"
    if suffix == ".pdf":
        text += "; for a PDF, print the HTML from a browser"
    raise InfluenceError(Fault(text, str(output)))


def _laid_out(blocks: list[Block], kind: str, folder: str) -> tuple[bytes, dict[str, bytes]]:
    """Return the document, and by name the figures that it expects in `folder`."""
    from influence.reporting.layouts import html, markdown, workbook

    if kind == "markdown":
        text, figures = markdown.to_markdown(blocks, folder)
        return text.encode(), figures
    if kind == "word":
        from influence.reporting.layouts.word import to_word

        return to_word(blocks), {}
    if kind == "html":
        return html.to_page(blocks).encode(), {}
    return workbook.to_workbook(blocks), {}

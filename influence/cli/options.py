"""The options that commands share."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

Callback = Callable[..., None]
Decorator = Callable[[Callback], Callback]

_BOUNDED = re.compile(r"(?:(?P<low>[^<>=]+)(?P<after_low><=?))?(?P<name>[^<>=]+)(?P<sign>[<>]=?)(?P<end>[^<>=]+)")


def together(*options: Decorator) -> Decorator:
    """Return several options as one decorator, which lists them in this order."""

    def decorate(callback: Callback) -> Callback:
        for option in reversed(options):
            callback = option(callback)
        return callback

    return decorate


def _split(option: click.Parameter, text: str) -> tuple[str, str]:
    """Return the two sides of NAME=VALUE."""
    name, equals, value = text.partition("=")
    if not (name.strip() and equals):
        raise click.BadParameter(f"write it as {option.metavar}, not '{text}'")
    return name.strip(), value.strip()


def pairs(ctx: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    """Return the values of a repeated NAME=VALUE option by name. It is a click callback."""
    found: dict[str, str] = {}
    for text in texts:
        name, value = _split(option, text)
        if found.setdefault(name, value) != value:
            raise click.BadParameter(f"{name} is given two values; keep one")
    return found


def evidence(ctx: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    """Return what `pairs` does, and the bounds of each node that is given like 1<score<2. It is a click callback."""
    matches = {text: _BOUNDED.fullmatch(text) for text in texts}
    found = pairs(ctx, option, tuple(text for text in texts if not matches[text]))
    bounds: dict[str, list[str]] = {}
    for match in filter(None, matches.values()):
        own = bounds.setdefault(match["name"].strip(), [])
        if match["low"]:
            own.append(match["after_low"].replace("<", ">") + match["low"].strip())
        own.append(match["sign"] + match["end"].strip())
    for name in found.keys() & bounds.keys():
        raise click.BadParameter(f"{name} is given both a value and a range; keep one")
    return found | {name: " and ".join(own) for name, own in bounds.items()}


def readings(ctx: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, list[list[str]]]:
    """Return every likelihood of each node, as two readings say more than one. It is a click callback."""
    found: dict[str, list[list[str]]] = {}
    for text in texts:
        name, weights = _split(option, text)
        found.setdefault(name, []).append(weights.split(","))
    return found


def pair_option(flag: str, metavar: str, help: str) -> Decorator:
    """Return a NAME=VALUE option that may be repeated."""
    return click.option(flag, metavar=metavar, multiple=True, callback=pairs, help=help)


def file_option(*flags: str, help: str, multiple: bool = False, required: bool = False) -> Decorator:
    """Return an option that names a file."""
    return click.option(*flags, type=click.Path(), metavar="FILE", help=help, multiple=multiple, required=required)


def complete_model(ctx: click.Context, argument: click.Parameter, start: str) -> list["CompletionItem"]:
    """Return the shipped names and the files that begin with `start`.

    A shell offers either its own files or our words, so files that vie with a shipped name are listed here.
    """
    from glob import escape, glob

    from click.shell_completion import CompletionItem

    from influence.formats import shipped_models

    if names := [name for name in shipped_models() if start and name.startswith(start)]:
        return [CompletionItem(name) for name in sorted([*names, *glob(f"{escape(start)}*")])]
    return [CompletionItem(start, type="file")]


model_argument = click.argument("model", shell_complete=complete_model)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
set_option = pair_option("--set", "PARAMETER=VALUE", "Change a parameter.")
memory_option = click.option(
    "--memory", type=click.Choice(["perfect", "limited"]), help="Override what decisions remember."
)
time_option = click.option("--time-limit", type=float, metavar="SECONDS", help="Time to spend at most.  [default: 120]")
limit_options = together(
    click.option("--max-memory", metavar="SIZE", help="Memory to use at most, such as 2GB.  [default: half]"),
    time_option,
)
risk_option = click.option(
    "--risk-tolerance", type=float, metavar="R", help="Be averse to risk: use the utility -exp(-total / R)."
)
ignore_option = click.option("--ignore-require", is_flag=True, help="Leave out the model's own requirements.")
require_option = click.option(
    "--require", metavar="TEXT", multiple=True, help="A bar to meet, like 'P(total < 0) <= 10%'."
)
goal_options = together(
    require_option,
    click.option("--maximize", metavar="TEXT", help="Maximise this and not the expected total, like 'cvar(20%)'."),
)
diagnosis_options = together(
    click.option("--condition", metavar="FORMULA", help="What is to be found, such as disease=yes, for sensitivity."),
    click.option("--choice", metavar="FORMULA", help="What counts as finding it, such as treat=yes."),
)
plot_option = file_option("--plot", help="Draw the chart in a .svg, .png or .pdf file.")
# MODEL, --json and the keywords of `influence.api.arguments.scenario.Scenario`. It goes above a command's own options.
model_options = together(
    model_argument,
    set_option,
    pair_option("--fix", "DECISION=OPTION", "Force a decision."),
    click.option(
        "--given",
        metavar="NODE=STATE",
        multiple=True,
        callback=evidence,
        help="Evidence on a node: a state, a value, or a range like 'score>1.5'.",
    ),
    click.option(
        "--likelihood",
        metavar="NODE=W1,W2,...",
        multiple=True,
        callback=readings,
        help="Uncertain evidence: a weight for each state. Readings multiply.",
    ),
    ignore_option,
    memory_option,
    limit_options,
    click.option(
        "--tolerance",
        metavar="SHARE",
        help="The error that continuous nodes may cause, as a share of the spread.  [default: 0.01%]",
    ),
    json_option,
)


def chart_options(*names: str) -> Decorator:
    """Return the options to plot one of these charts."""
    which = click.option("--chart", type=click.Choice(names), help=f"What --plot draws.  [default: {names[0]}]")
    return together(plot_option, which)

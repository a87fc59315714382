"""Where a report came from."""

from attrs import evolve, frozen


@frozen
class Origin:
    """`model`, the scenario's `options` and the report's `extras` are words of the command that makes it again."""

    model: str
    options: tuple[str, ...]
    extras: tuple[str, ...]
    hashes: tuple[tuple[str, str], ...]  # each file's name and SHA-256
    files: tuple[str, ...]  # those that were read, which no output may replace
    caveats: tuple[str, ...]  # what the command cannot say, as it came from Python
    sections: tuple[str, ...] = ()  # the keys of those that were asked for, if not all were
    plan_options: tuple[str, ...] = ()  # with which an analysis follows the report's plan

    def with_extras(self, *words: str) -> "Origin":
        """Return it with more words at the end of its command."""
        return evolve(self, extras=(*self.extras, *words))

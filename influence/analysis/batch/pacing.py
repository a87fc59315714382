"""Sharing one time limit among many solves."""

from influence.engine import Problem
from influence.model.budget.limits import unless_refused
from influence.results.solution import Solution

TRIAL_SHARE = 0.1  # of the time limit, to see whether a search proves its answer


def with_time_shared(problem: Problem, solves: int) -> Problem:
    """Return the problem with a time limit that lets it be solved about `solves` times.

    Only a search that cannot prove its answer gets a lower limit, since it uses all the time that it has.
    """
    problem.estimate()  # which refuses a hopeless job before any of it is done
    if not problem.method().is_anytime:
        return problem
    limits = problem.limits
    share = _share(problem, solves)
    trial_seconds = max(share, limits.seconds * TRIAL_SHARE)
    trial = unless_refused(Solution.of, problem.within(limits.with_seconds(trial_seconds)))
    if trial is not None and trial.guarantee == "bounded":
        return problem.within(limits.with_seconds(share))
    return problem


def with_time_capped(problem: Problem, draws: int) -> Problem:
    """Return the problem with a time limit that lets it be solved at about `draws` random values of its parameters.

    A proof that comes quickly at the stated values can take a hundred times as long in a tail. Such a draw gets
    bounds, and leaves the others their time.
    """
    problem.estimate()
    if not problem.method().is_anytime:
        return problem
    capped = problem.within(problem.limits.with_seconds(_share(problem, draws)))
    trial = unless_refused(Solution.of, capped)
    if trial is not None and trial.guarantee == "optimal":
        return capped
    return with_time_shared(problem, draws)


def _share(problem: Problem, solves: int) -> float:
    """Return the seconds for each solve that leave half of the time for the rest of the job."""
    return problem.limits.seconds / (2 * solves)

"""Compartment models in a well-mixed population."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from scipy import optimize, special

from groundswell.errors import InputError, check_choice, check_number
from groundswell.models.base import Model
from groundswell.models.compartments import Compartmental, require_plain
from groundswell.results.base import Result
from groundswell.results.figures import runs as figures
from groundswell.results.provenance import Provenance, provenance
from groundswell.results.words import runs as words
from groundswell.runtime.arrays import Floats
from groundswell.theory.ode_kernels import Flows, log_slopes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NEGLIGIBLE = 1e-9  # of a population
_SMALLEST = 1e-290  # near the least that a float can hold
_FIRST_INSTANT = 1e-14  # of the quickest change: so short that nothing measurable happens in it
_TOLERANCE = 1e-13


def flows_of(model: Model) -> Flows:
    """The transitions as the kernels take them."""
    if not isinstance(model, Compartmental) or model.in_rounds:
        raise InputError(
            f"The well-mixed equations need a compartment model with rates, not {model!r}."
        )
    if model.weighted or model.susceptibility is not None:
        raise InputError(
            "A well-mixed population has no weights and no susceptibility. Leave them out."
        )
    require_plain(model, "This theory")
    if model.is_dated:
        raise InputError(
            "The equations' time has no unit, so a rate cannot have one. For times in days, write "
            "0.3/d as 0.3."
        )
    index = model.states.index
    before = np.array([index(rule.before) for rule in model.transitions])
    contact = np.array([index(rule.contact) if rule.contact else -1 for rule in model.transitions])
    after = np.array([index(rule.after) for rule in model.transitions])
    # A contagion that can fade while its fuel is replenished may come back from any depth.
    can_rebound = (np.isin(contact, before) & np.isin(before, after)).any()
    negligible = np.full(len(model.states) + 1, _NEGLIGIBLE)
    if can_rebound:
        negligible[contact[contact >= 0]] = _SMALLEST
    is_new_case = model.is_active[after] & ~model.is_active[before]
    return Flows(before, contact, after, is_new_case, negligible)


def solve(
    model: Compartmental, *, initial: Mapping[str, float], times: ArrayLike, contacts: float = 1
) -> Solution:
    """Solve a compartment model's equations for a well-mixed population.

    Parameters
    ----------
    model : Compartments, SIR or the like
        With rates, and without weights.
    initial : mapping of state to float
        The numbers, or the shares, at time 0.
    times : list of float
        When to report them.
    contacts : float, default 1
        A factor on the contact rates. To compare with a network, pass its mean degree.

    Returns
    -------
    Solution
        Its frame has `time`, and a column for each state.

    References
    ----------
    Kermack and McKendrick (1927). A contribution to the mathematical theory of epidemics.

    Examples
    --------
    >>> path = gs.theory.solve(gs.SIR(0.5, 0.25), initial={"S": 990, "I": 10}, times=[0, 80])
    >>> round(path.peak, 1), round(path.peak_time, 1), round(path.frame["R"][-1])
    (158.5, 17.5, 800)
    """
    flows = flows_of(model)
    if model.well_mixed and contacts != 1:
        raise InputError(f"The rates of {model!r} hold everyone's contacts. Leave contacts out.")
    moments = np.unique([check_number("A time", time) for time in np.ravel(times)])
    for state in initial:
        check_choice("A state in initial", state, model.states)
    counts = np.array([check_number(state, initial.get(state, 0)) for state in model.states])
    if model.states[0] not in initial or not counts.any() or not moments.any():
        raise InputError(
            f"solve needs {model.states[0]!r} in initial, people in it, and a time after 0."
        )
    rates = np.array([rule.value for rule in model.transitions])
    rates[flows.contact >= 0] *= check_number("contacts", contacts)
    origin = provenance("theory.solve", model=model, initial=dict(initial), contacts=contacts)
    return Solution(model, _Path(model, flows, rates, counts, moments[-1]), moments, origin)


class _Path:
    """The equations solved in logarithms, which follow a trough to any depth."""

    def __init__(
        self, model: Compartmental, flows: Flows, rates: Floats, counts: Floats, end: float
    ) -> None:
        from scipy.integrate import solve_ivp  # slow to load, and fits do without it

        self.total = counts.sum()
        self._flows = flows
        self._start = np.append(counts, counts[model.is_active].sum())
        self._is_active = np.append(model.is_active, False)
        logs = _after_first_instant(flows, rates, self._start / self.total)
        self._is_empty = logs == -np.inf  # for ever
        is_idle = self._is_empty[flows.before] | (
            (flows.contact >= 0) & self._is_empty[flows.contact]
        )
        self._rates = np.where(is_idle, 0, rates)
        self._solved: Any = solve_ivp(
            self._slopes,
            (0, end),
            np.where(self._is_empty, 0, logs),
            "LSODA",
            dense_output=True,
            rtol=_TOLERANCE,
            atol=_TOLERANCE,
        )

    def _slopes(self, _time: float, logs: Floats) -> Floats:
        return log_slopes(self._flows, self._rates, np.ascontiguousarray(logs))

    def counts(self, times: Floats) -> Floats:
        """By time and state, with the cases so far last."""
        logs = np.where(self._is_empty, -np.inf, self._solved.sol(times).T)
        counts = np.exp(logs - special.logsumexp(logs[:, :-1], axis=1, keepdims=True)) * self.total
        counts[times == 0] = self._start
        return np.asarray(counts)

    def active(self, times: Floats) -> Floats:
        return np.asarray(self.counts(times)[:, self._is_active].sum(axis=1))

    def _growth(self, time: float) -> float:
        slopes = self._slopes(time, self._solved.sol(time))
        return float((self.counts(np.array([time]))[0] * slopes)[self._is_active].sum())

    def peak_time(self) -> float:
        steps = self._solved.t
        top = int(self.active(steps).argmax())
        low = steps[max(top - 1, 0)]
        high = steps[min(top + 1, len(steps) - 1)]
        if self._growth(low) > 0 > self._growth(high):
            return float(optimize.brentq(self._growth, low, high))
        return float(steps[top])


def _after_first_instant(flows: Flows, rates: Floats, shares: Floats) -> Floats:
    """The shares' logarithms, once every state that can be reached has someone in it."""
    with np.errstate(divide="ignore"):
        logs = np.log(shares)
        log_chances = np.log(rates * _FIRST_INSTANT / max(rates.max(), _SMALLEST))
    was_empty = shares == 0
    for _ in shares:
        inflows = log_chances + logs[flows.before]
        inflows += np.where(flows.contact >= 0, logs[flows.contact], 0)
        filled = np.full(len(logs), -np.inf)
        np.maximum.at(filled, flows.after, inflows)
        filled[-1] = inflows[flows.is_new_case].max(initial=-np.inf)
        logs = np.where(was_empty, filled, logs)
    return logs


class Solution(Result):
    """The result of `theory.solve`.

    Attributes
    ----------
    frame : polars.DataFrame
        By `time`, the number in each state.
    peak, peak_time : float
        The most who are active at once, up to the last time, and when.
    cases : float
        All who turned active by then.
    """

    headline = ("peak", "peak_time", "cases")

    def __init__(
        self, model: Compartmental, path: _Path, times: Floats, origin: Provenance
    ) -> None:
        self._model = model
        self._in_shares = math.isclose(path.total, 1)
        *by_state, cases = path.counts(times).T
        self.frame = pl.DataFrame({"time": times, **dict(zip(model.states, by_state, strict=True))})
        self.cases = float(cases[-1])
        self.peak_time = path.peak_time()
        self.peak = float(path.active(np.array([self.peak_time]))[0])
        self.provenance = origin

    def summary(self) -> str:
        end = self.frame["time"][-1]
        return words.well_mixed(self._model, self.cases, end, self.peak, self.peak_time)

    def plot(self, ax: Axes | None = None) -> Axes:
        states = figures.States(self._model.states, self._model.active, in_rounds=False)
        return figures.well_mixed(ax, self.frame, states, self._in_shares)

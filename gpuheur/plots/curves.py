"""Panels that are graphs of one quantity against another."""

from typing import Any

import numpy as np

from .style import BLUE, ORANGE, Subject, amount


def progress(axes: Any, subject: Subject) -> None:
    history = subject.result.history
    seconds, best = np.array([(record.seconds, record.value) for record in history], float).T
    spread = np.array([record.spread or [np.nan] * 3 for record in history])
    # On a huge problem the best is scored only now and then, and may lag behind the members.
    best[:-1] = (np.fmax if subject.problem.maximize else np.fmin)(best, spread[:, 0])[:-1]
    if np.isfinite(spread).any():
        axes.fill_between(
            seconds, *spread.T[::2], color=BLUE, alpha=0.2, lw=0, label="80% of members"
        )
        axes.plot(seconds, spread[:, 1], color=BLUE, lw=1, label="median member")
    axes.plot(
        seconds, best, "o-", color=ORANGE, drawstyle="steps-post", markevery=[-1], label="best"
    )
    # The first moments, and members that break a constraint, would flatten the rest.
    later = np.column_stack([best, spread])[seconds >= seconds[0] + np.ptp(seconds) / 25]
    later = later[np.abs(later) < 1e6 * (1 + np.abs(later[:, :1]))] if np.isfinite(best[-1]) else []
    if len(later) and (span := np.ptp(later)) > 1e-12 * abs(best[-1]):
        axes.set_ylim(np.min(later) - span / 12, np.max(later) + span / 12)
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.set(xlabel="seconds", ylabel="value", title=f"Progress to {amount(subject.result.value)}")
    axes.legend(frameon=False, loc="lower right" if subject.problem.maximize else "upper right")


def entropy(axes: Any, subject: Subject) -> None:
    result = subject.result
    temperatures, values = result.temperatures, result.entropy
    errors = np.where(np.isfinite(result.entropy_error), 2 * result.entropy_error, 0)
    band = values - errors, values + errors
    axes.fill_between(
        temperatures, *band, color=BLUE, alpha=0.25, lw=0, label="two standard errors"
    )
    axes.semilogx(temperatures, values, color=BLUE)
    if np.isfinite(optima := result.details.get("log_optima", np.nan)):
        axes.axhline(optima, color=ORANGE, ls="--", lw=1, label=f"ln of {result.optima:.3g} optima")
    axes.set(xlabel="temperature", ylabel="entropy, nats", title="Entropy")
    axes.legend(frameon=False, loc="center right")


def activity(axes: Any, subject: Subject) -> None:
    shares, last = subject.result.activity, subject.result.steps
    axes.plot(np.arange(1 - len(shares), 1) + last, 100 * shares, color=BLUE)
    axes.set(xlabel="step", ylabel="agents that are active, %", title="Activity", ylim=(0, 101))

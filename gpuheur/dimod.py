"""A dimod sampler that stands in for dwave-samplers' `SimulatedAnnealingSampler`."""

import inspect
from collections.abc import Callable, Sequence
from contextlib import closing
from numbers import Integral
from time import perf_counter_ns
from typing import Any

import dimod
import numpy as np

from .algorithms import Algorithm, Run, SimulatedAnnealing, choose
from .algorithms.population import Population
from .backends import open_backend
from .driver import Driver
from .problems import Ising, Qubo, SpinProblem
from .request import random_seed
from .result import CUT_SHORT, raise_if_cut_short
from .validation import one_of, real, whole

DEFAULT_SWEEPS = 1000
SCHEDULE_TYPES = ("linear", "geometric", "custom")
READS_BETWEEN_INTERRUPTS = 64


class Sampler(dimod.Sampler, dimod.Initialized):
    """Independent anneals of a binary quadratic model, on a GPU or on every CPU core."""

    @property
    def parameters(self) -> dict[str, list[str]]:
        _, *names, _ = inspect.signature(self.sample).parameters  # Not the model, nor the unknown.
        return {name: ["beta_schedule_options"] * (name == "beta_schedule_type") for name in names}

    @property
    def properties(self) -> dict[str, Any]:
        return {"beta_schedule_options": SCHEDULE_TYPES}

    def sample(
        self,
        bqm: dimod.BinaryQuadraticModel,
        beta_range: Sequence[float] | None = None,
        num_reads: int | None = None,
        num_sweeps: int | None = None,
        num_sweeps_per_beta: int = 1,
        beta_schedule_type: str = "geometric",
        seed: int | None = None,
        interrupt_function: Callable[[], object] | None = None,
        beta_schedule: Sequence[float] | None = None,
        initial_states: Any = None,
        initial_states_generator: str = "random",
        randomize_order: bool = False,
        proposal_acceptance_criteria: str = "Metropolis",
        *,
        time_limit: float | None = None,
        device: str | None = None,
        algorithm: Algorithm | None = None,
        **unknown: Any,
    ) -> dimod.SampleSet:
        """Return the last state of each of `num_reads` anneals, in the order of their starts.

        The parameters before `time_limit` mean what they do in dwave-samplers, except that the
        default `beta_range` is gpuheur's own, and ends with a quench.

        Parameters
        ----------
        time_limit
            Seconds for all the reads together. Without `num_sweeps`, the schedule fills them.
        device
            As for `gpuheur.solve`.
        algorithm
            Run this in place of independent anneals; the reads are then its members.
        """
        began = perf_counter_ns()
        self.remove_unknown_kwargs(**unknown)
        for name, value in (
            ("seed", seed),
            ("num_reads", num_reads),
            ("num_sweeps_per_beta", num_sweeps_per_beta),
        ):
            if not (value is None or isinstance(value, Integral)):
                raise TypeError(f"{name} must be an integer, not {value!r}")
        if not (interrupt_function is None or callable(interrupt_function)):
            raise TypeError("interrupt_function must be a function")
        seed, time_limit = random_seed(seed), real("time_limit", time_limit)
        hold, steps = (
            whole("num_sweeps_per_beta", num_sweeps_per_beta, least=1),
            whole("num_sweeps", num_sweeps),
        )
        one_of("beta_schedule_type", beta_schedule_type, SCHEDULE_TYPES)
        if (beta_schedule_type == "custom") != (beta_schedule is not None):
            raise ValueError(
                'beta_schedule goes with beta_schedule_type="custom", and only with it'
            )
        if steps is None and (beta_schedule is not None or time_limit is None):
            steps = DEFAULT_SWEEPS if beta_schedule is None else len(beta_schedule) * hold
        if (steps or 0) % hold:
            raise ValueError("num_sweeps must be a multiple of num_sweeps_per_beta")
        schedule = _schedule(beta_range, beta_schedule_type, beta_schedule, steps and steps // hold)
        if algorithm is None:
            rule = str(proposal_acceptance_criteria).lower()
            algorithm = SimulatedAnnealing(
                **schedule,
                hold=hold,
                leader=False,
                acceptance=rule,
                random_order=bool(randomize_order),
            )
        elif beta_range is not None or beta_schedule is not None:
            raise ValueError("give temperatures to the algorithm itself, and not as betas")

        variables, starts = bqm.variables, None
        if initial_states is not None or initial_states_generator != "random":
            parsed = self.parse_initial_states(
                bqm, initial_states, initial_states_generator, num_reads, seed % 2**32
            )
            variables, starts = parsed.initial_states.variables, parsed.initial_states.record.sample
            num_reads = parsed.num_reads
        reads = 1 if num_reads is None else whole("num_reads", num_reads, least=1)
        problem = _as_problem(bqm, variables)
        algorithm, prepared = choose(problem, algorithm), perf_counter_ns()

        batches, batch = [], READS_BETWEEN_INTERRUPTS if interrupt_function else reads
        for first in range(0, reads, batch):
            count = min(batch, reads - first)
            given = None if starts is None else starts[first : first + count]
            limit = time_limit and time_limit * count / reads
            with closing(open_backend(device, None, limit)) as backend:
                run = Run(backend, seed + (first << 32), count, count, given, steps, limit)
                rows, resolved = _anneal(problem, algorithm, run)
            stops = (k for k in range(1, count + 1) if interrupt_function and interrupt_function())
            batches.append(rows[: (stop := next(stops, None))])
            if stop:
                break
        sampled = perf_counter_ns()

        samples = np.concatenate(batches).astype(np.int8), variables
        ends = [getattr(resolved, name, None) for name in ("temperature", "final_temperature")]
        if beta_range is None and beta_schedule is None and all(ends):
            beta_range = [1 / temperature for temperature in ends]  # type: ignore[operator]
        info = {"beta_range": beta_range, "beta_schedule_type": beta_schedule_type}
        sampleset = dimod.SampleSet.from_samples_bqm(samples, bqm, info=info)
        sampleset.info["timing"] = {
            "preprocessing_ns": prepared - began,
            "sampling_ns": sampled - prepared,
            "postprocessing_ns": perf_counter_ns() - sampled,
        }
        return sampleset


SimulatedAnnealingSampler = Sampler


def _schedule(ends: Any, kind: str, given: Any, levels: int | None) -> dict[str, Any]:
    """`SimulatedAnnealing`'s parameters for a schedule of `levels` betas, or for a clock's."""
    if ends is not None:
        if len(ends) != 2:
            raise ValueError("beta_range must be a pair: the first beta and the last")
        ends = [real("each of beta_range", beta) for beta in ends]
    if given is not None:
        betas = np.array(given, np.float64)
        if betas.ndim != 1 or not (betas >= 0).all() or len(betas) != levels:
            raise ValueError(
                "beta_schedule must list num_sweeps / num_sweeps_per_beta betas, none negative"
            )
        if ends is not None and ends != [*betas[:1], *betas[-1:]]:
            raise ValueError("beta_range must be the ends of beta_schedule, or be left out")
    elif ends is None:
        return {"schedule": "reciprocal" if kind == "linear" else "geometric"}
    elif kind == "geometric" and not min(ends) and levels != 1:
        raise ValueError("a geometric schedule needs a beta_range above 0")
    else:
        count = DEFAULT_SWEEPS if levels is None else levels
        spacing: Any = np.linspace if kind == "linear" else np.geomspace
        betas = np.array(ends[1:]) if count == 1 else spacing(*ends, count)
    with np.errstate(divide="ignore"):
        return {"schedule": 1 / betas if len(betas) else [0]}


def _as_problem(bqm: dimod.BinaryQuadraticModel, variables: Any) -> SpinProblem:
    from scipy.sparse import coo_array

    linear, (rows, columns, values), _ = bqm.to_numpy_vectors(variables)
    size, binary = len(linear), bqm.vartype is dimod.BINARY
    if binary:
        diagonal = np.arange(size)
        rows, columns, values = map(
            np.append, (rows, columns, values), (diagonal, diagonal, linear)
        )
    matrix = coo_array((values.astype(np.float64), (rows, columns)), shape=(size, size))
    return Qubo(matrix) if binary else Ising(matrix, linear.astype(np.float64))


def _anneal(problem: SpinProblem, algorithm: Algorithm, run: Run) -> tuple[np.ndarray, Algorithm]:
    driver = Driver(problem, algorithm, run, None, None, lambda _: None, None)
    reason = driver.search_until_stopped()
    if reason in CUT_SHORT:
        raise_if_cut_short(driver.finish(reason))
    if not isinstance(driver.search, Population):
        return np.resize(driver.finish(reason).solutions, (run.keep, problem.size)), algorithm
    return driver.search.in_order(), driver.search.algorithm

"""Stochastic diffusion against its mean-field theory, and on every device."""

import numpy as np
import pytest
from devices import GPU_DEVICES, assert_kernels_fit, in_stages, solve_on
from instances import planted_picture

import gpuheur as gh
from gpuheur import StochasticDiffusion as Sds

VARIANTS = {
    "passive": {},
    "active": {"recruitment": "active"},
    "dual": {"recruitment": "dual"},
    "context-free": {"context": "free"},
    "context-sensitive": {"context": "sensitive"},
}
STEADY_STATES = {
    (80, 0): (0.7500, 0.6587, 0.7827, 0.3750, 0.3750),
    (80, 25): (0.7273, 0.5945, 0.7749, 0.1818, 0.2963),
    (60, 10): (0.2800, 0.1769, 0.4994, 0.0800, 0.1273),
    (45, 10): (0, 0, 0.2057, 0, 0),
}


def passes(hypothesis, index, scores):
    return index < scores[min(hypothesis, len(scores) - 1)]


def scored(*percentages, space=10**12):
    """The first hypotheses pass these shares of their tests, and all others pass the last."""
    return gh.HypothesisSearch(passes, space, 100, data=np.array(percentages))


def share_at(result, hypothesis):
    return sum(c.size for c in result.clusters if c.solution == hypothesis) / result.population


@pytest.mark.parametrize("scores", STEADY_STATES)
@pytest.mark.parametrize("variant", VARIANTS)
def test_the_steady_state(variant, scores):
    expected = STEADY_STATES[scores][list(VARIANTS).index(variant)]
    algorithm = Sds(halting="none", **VARIANTS[variant])
    settings = {"initial": [0, *range(1, 3)], "population": 4000, "steps": 120}
    shares = [
        share_at(gh.solve(scored(*scores), algorithm, seed=s, **settings), 0) for s in range(30)
    ]
    assert np.mean(shares) == pytest.approx(expected, abs=0.01)


def test_strong_halting_waits_for_a_stable_cluster():
    result = gh.solve(scored(80, 25, space=5000), Sds(minimum=0.5), seed=0, steps=5000)
    assert (result.stop_reason, result.found, result.solution) == ("converged", True, 0)
    assert share_at(result, 0) == pytest.approx(0.7273, abs=0.04)
    assert len(result.activity) == result.steps + 1 < 500
    too_much = gh.solve(scored(80, 25, space=5000), Sds(minimum=0.8), seed=0, steps=500)
    assert (too_much.stop_reason, too_much.found) == ("steps", False)


def test_weak_halting_needs_activity_above_the_background():
    weak = Sds(halting="weak", coverage=0)
    result = gh.solve(scored(80, 25, space=50_000), weak, seed=0, steps=5000)
    assert (result.stop_reason, result.solution) == ("converged", 0)
    assert result.activity[-16:].min() >= result.algorithm.minimum > 0.25
    nothing = gh.solve(scored(25, 25), weak, seed=0, steps=300)
    assert (nothing.stop_reason, nothing.found, nothing.feasible) == ("steps", False, False)
    assert "found=False" in repr(nothing)


def test_context_lets_several_matches_keep_their_clusters():
    problem, settings = scored(90, 85, 80, 10, space=1000), {"steps": 300, "seed": 0}
    kept = gh.solve(problem, Sds(context="sensitive", halting="none"), **settings)
    assert [(c.solution, c.value) for c in kept.clusters] == [(0, 90), (1, 85), (2, 80)]
    alone = gh.solve(problem, Sds(halting="none"), **settings)
    assert [c.solution for c in alone.clusters] == [0]


@pytest.mark.parametrize(("needed", "expected"), [(3, 0.6**3), (2, 0.648), (1, 1 - 0.4**3)])
def test_several_tests_a_step(needed, expected):
    result = gh.solve(scored(60), Sds(tests=3, passes=needed), steps=0, seed=0, population=50_000)
    assert result.activity[0] == pytest.approx(expected, abs=0.01)


def test_agents_draw_from_the_prior():
    algorithm = Sds(prior=[1, 0, 3, 4], halting="none")
    swarm = gh.solve(scored(0, space=8), algorithm, steps=3, seed=0, population=4000).swarm
    expected = np.repeat([1, 0, 3, 4], 2) / 16
    np.testing.assert_allclose(np.bincount(swarm[1:], minlength=8) / 3999, expected, atol=0.02)
    assert not np.isin(swarm[1:], [2, 3]).any()


def test_an_agent_that_remembers_visits_every_place_once():
    algorithm, settings = Sds(remember=True, halting="none"), {"seed": 0, "population": 9}
    swarms = [gh.solve(scored(0, space=6), algorithm, steps=k, **settings).swarm for k in range(6)]
    assert (range(6) == np.sort(swarms, axis=0)[:, 1:].T).all()


def test_priority_settles_a_conflict_in_dual_recruitment():
    swarms = [
        gh.solve(
            scored(100, 100, 0), Sds("dual", priority), initial=[0, 1, 2], steps=1, seed=0
        ).swarm
        for priority in ("passive", "active")
    ]
    differ = swarms[0] != swarms[1]
    assert differ.any()
    assert set(swarms[0][differ]) == set(swarms[1][differ]) == {0, 1}


def near(point, index, centre):
    return abs(point[index] - centre[index]) < 0.1


TEXT = bytes(np.random.default_rng(0).choice(list(b"ACGT"), 700).tolist())
ON_GPUS = {
    "dual": (scored(80, 25, space=300), Sds("dual", "active", "sensitive", tests=2, passes=1)),
    "prior": (scored(80, 25, space=300), Sds("active", context="free", prior=[1, 2, 1])),
    "remember": (scored(70, 25, space=20), Sds(remember=True, halting="weak")),
    "strands": (gh.SequenceSearch(TEXT, TEXT[300:364], dna=True), Sds()),
    "picture": (gh.ImageSearch(*planted_picture(60, 16)[:2]), Sds(scouts=32)),
    "continuous": (gh.HypothesisSearch(near, [(0, 1)] * 2, 2, data=np.array([0.3, 0.6])), Sds()),
}


@pytest.mark.parametrize("device", GPU_DEVICES)
@pytest.mark.parametrize(
    "case", [*list(ON_GPUS)[:-1], pytest.param("continuous", marks=pytest.mark.slow)]
)
def test_every_device_and_any_number_of_teams_agree(device, case, monkeypatch):
    settings = {"steps": 9, "seed": 5, "population": 150, "keep": 3}
    expected = gh.solve(*ON_GPUS[case], **settings).to_dict()
    for team_work in (1, 1e30):
        monkeypatch.setattr("gpuheur.algorithms.swarms.TEAM_WORK", team_work)
        for name in ("cpu", device):
            found = solve_on(name, *ON_GPUS[case], **settings).to_dict()
            assert (found["details"], found["solutions"]) == (
                expected["details"],
                expected["solutions"],
            )


@pytest.mark.parametrize("case", ["dual", "strands", "picture"])
def test_kernels_fit_the_device(case):
    assert_kernels_fit(75, *ON_GPUS[case])


@pytest.mark.parametrize("device", ["ptx", "cuda"])
@pytest.mark.parametrize("case", ["dual", "remember", "strands", "picture"])
@pytest.mark.parametrize("islands", [None, gh.Islands(2, migrants=2, epochs=3)], ids=["one", "two"])
def test_a_resumed_swarm_is_unchanged(case, device, islands, tmp_path):
    settings = {"steps": 18, "seed": 5, "population": 150, "islands": islands}
    expected = gh.solve(*ON_GPUS[case], **settings).to_dict()["details"]
    result, runs = in_stages(["cpu", device], tmp_path / "run", *ON_GPUS[case], **settings)
    assert runs > 3
    for key in ("activity", "swarm", "clusters"):
        assert result.to_dict()["details"][key] == expected[key]


def test_a_result_is_stored_whole(tmp_path):
    for case in ("strands", "picture"):
        result = gh.solve(*ON_GPUS[case], seed=0)
        result.save(tmp_path / "result.json")
        loaded = gh.Result.load(tmp_path / "result.json")
        assert loaded.to_dict() == result.to_dict()
        assert loaded.clusters[0].labelled == result.labelled
        assert type(loaded.solution) is type(result.solution)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Sds(recruitment="eager"), "passive or active or dual"),
        (lambda: Sds(tests=2, passes=3), "passes"),
        (lambda: Sds(prior=[0, 0]), "all 0"),
        (lambda: Sds(prior=[1, np.nan]), "finite"),
        (lambda: gh.HypothesisSearch(passes, [(1, 0)], 5), "low, high"),
        (lambda: gh.solve(scored(5), Sds(remember=True)), "up to 4,096"),
        (lambda: gh.solve(scored(5, space=4), initial=4), "from 0 to 3"),
        (
            lambda: gh.solve(gh.HypothesisSearch(passes, 9, 9, data=np.zeros(0, int))),
            "past an array",
        ),
    ],
)
def test_bad_input(build, message):
    with pytest.raises(ValueError, match=message):
        build()

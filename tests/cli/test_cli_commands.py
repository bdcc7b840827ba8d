"""`demo`, `compile` and `info`."""

import sys
from importlib import metadata
from types import SimpleNamespace

import pytest

from gpuheur.backends import select
from gpuheur.cli import COMMANDS, compile, demo, info, main


@pytest.fixture
def two_cards(monkeypatch):
    """A machine whose first GPU is too old."""

    def card(index):
        return SimpleNamespace(
            name=["GTX 1080", "H100"][index],
            architecture=[61, 90][index],
            multiprocessors=132,
            free_bytes=lambda: 3 << 30,
        )

    for module in (select, info):
        monkeypatch.setattr(module, "driver_version", lambda: 12040)
    monkeypatch.setattr(select.gpu, "count", lambda: 2)
    monkeypatch.setattr(select.gpu, "Gpu", card)


@pytest.mark.parametrize("name", COMMANDS)
def test_help(capsys, name):
    assert main([name, "--help"]) == 0
    assert COMMANDS[name] in capsys.readouterr().out


def test_the_demos_optima_are_right():
    for problem, optimum in (demo.hidden_cut(12, 1), demo.drilled_board(4)):
        assert demo.gh.solve(problem, steps=500, seed=0, device="cpu").value == optimum


def test_demo(capsys):
    assert main(["demo", "--time-limit", "0.05", "--device", "cpu"]) == 0
    out = capsys.readouterr().out
    assert "2000 vertices" in out
    assert "4000, so the gap is" in out


def test_info_describes_each_gpu(two_cards, capsys, monkeypatch):
    monkeypatch.setenv("GPUHEUR_CACHE_DIR", "/no/[bold]/folder")
    assert main(["info"]) == 0
    out = capsys.readouterr().out
    assert "cannot be used: the GTX 1080 is too old" in out
    assert "H100, sm_90, 132 multiprocessors, 3.0 GiB free, driver for CUDA 12.4" in out
    assert "/no/[bold]/folder" in out
    assert metadata.version("numpy") in out


@pytest.mark.parametrize(
    ("line", "architectures"), [("", [90]), ("--arch sm_100 --arch sm_80", [80, 100])]
)
def test_compile_picks_architectures(two_cards, monkeypatch, line, architectures):
    asked = []
    monkeypatch.setattr(compile, "compile_kernels", lambda chosen, _: asked.extend(chosen))
    assert main(["compile", *line.split()]) == 0
    assert asked == architectures


@pytest.mark.parametrize("arch", ["hopper", "sm_50", "sm_77"])
def test_compile_refuses_other_architectures(capsys, arch):
    assert main(["compile", "--arch", arch]) == 2
    assert arch in capsys.readouterr().err


def test_compile_names_the_missing_extra(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "cuda.bindings", None)
    assert main(["compile", "--arch", "sm_90"]) == 2
    assert "[cuda12] or [cuda13]" in capsys.readouterr().err

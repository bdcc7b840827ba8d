"""Primitives, linking, the cache and the choice of device."""

import sys
from concurrent.futures import ThreadPoolExecutor
from types import FunctionType
from unittest import mock

import numpy as np
import pytest
from devices import DEVICES, backend_for

import gpuheur as gh
from cuda_kernels.primitives import (
    atomic_add,
    is_first_lane,
    lanes,
    linked,
    product,
    threads,
    warp_min,
    warp_sum,
    warps,
)
from gpuheur.backends import cache, gpu, link, machine, open_backend, select
from gpuheur.backends.cuda import Compiled
from gpuheur.clock import Clock

OFFSET = 1


@linked
def transform(value): ...


def double(value):
    return 2 * value + OFFSET


def negate(value):
    return -value


def reduce_rows(team, table, sums, minima, count, reals):
    for row in warps(0, table.shape[1]):
        total, least = 0, 10**9
        for column in lanes(0, table.shape[2]):
            value = transform(table[team, row, column])
            total, least = total + value, min(least, value)
        total, least = warp_sum(total), warp_min(least)
        if is_first_lane():
            sums[team, row], minima[team, row] = total, least
    for index in threads(0, reals.shape[1]):
        atomic_add(count, 0, 1)
        reals[team, index] = product(reals[team, index], 0.1) - 0.3


@pytest.mark.parametrize("device", DEVICES)
def test_primitives_match_numpy(device):
    table = np.random.default_rng(0).integers(-999, 999, (6, 5, 70))
    reals = np.random.default_rng(0).random((6, 333))
    with backend_for(device) as backend:
        outputs = [backend.zeros(shape, np.int64) for shape in ((6, 5), (6, 5), 1)]
        outputs.append(backend.upload(reals.copy()))
        kernel = link(reduce_rows, transform=double)
        backend.launch(kernel, 6, backend.upload(table), *outputs, warps=3)
        sums, minima, count, scaled = map(backend.download, outputs)
    np.testing.assert_array_equal(sums, double(table).sum(axis=2))
    np.testing.assert_array_equal(minima, double(table).min(axis=2))
    np.testing.assert_array_equal(scaled, reals * 0.1 - 0.3)
    assert count[0] == reals.size


def test_the_digest_follows_operations_and_constants():
    def copy(**changed):
        return FunctionType(double.__code__, globals() | changed)

    operations = double, copy(), copy(OFFSET=2), negate
    digests = [link(reduce_rows, transform=operation).digest for operation in operations]
    assert digests[0] == digests[1]
    assert len(set(digests)) == 3


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GPUHEUR_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_the_cache_builds_once_and_says_so(folder, caplog):
    build, clock = mock.Mock(return_value=b"code"), Clock()
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: cache.fetch("k", 1, build, clock), range(8))) == {b"code"}
    assert build.call_count == len(list(folder.iterdir())) == 1
    assert "Compiling" in caplog.text
    assert clock.compile_seconds > 0


def test_a_damaged_entry_is_rebuilt(folder):
    cache.fetch("k", 1, lambda: b"the code", Clock())
    (path,) = folder.iterdir()
    path.write_bytes(path.read_bytes()[:-2])
    assert cache.fetch("k", 1, lambda: b"fresh", Clock()) == b"fresh"


def test_an_unwritable_cache_only_warns(folder, caplog):
    folder.write_text("a file in the way")
    assert cache.fetch("k", 1, lambda: b"code", Clock()) == b"code"
    assert "GPUHEUR_CACHE_DIR" in caplog.text


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"cpu.max": "150000 100000"}, 2),
        ({"cpu.max": "max 100000"}, 8),
        ({"cpu/cpu.cfs_quota_us": "100000", "cpu/cpu.cfs_period_us": "100000"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 8),
    ],
)
def test_cores_respect_a_containers_quota(tmp_path, monkeypatch, files, expected):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(machine, "CGROUP", tmp_path)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(8), raising=False)
    assert machine.cores() == expected


@pytest.fixture
def cupy(monkeypatch):
    """A driver, and a mock of CuPy with one card."""
    module = mock.MagicMock()
    module.cuda.runtime.getDeviceCount.return_value = 1
    card = {"name": b"Card", "major": 9, "minor": 0, "multiProcessorCount": 132}
    module.cuda.runtime.getDeviceProperties.return_value = card
    monkeypatch.setitem(sys.modules, "cupy", module)
    monkeypatch.setattr(select, "driver_version", lambda: 12040)
    return module


def test_auto_takes_a_working_gpu_unless_the_environment_says_not(cupy, monkeypatch):
    assert open_backend("auto", None).name == "cuda:0"
    monkeypatch.setenv("GPUHEUR_DEVICE", "cpu")
    assert open_backend(None, None).name == "cpu"
    with pytest.raises(gh.DeviceError, match="there are 1 GPUs"):
        open_backend("cuda:1", None)


def test_a_gpu_that_cannot_be_used_is_explained(cupy, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "cupy", None)
    with pytest.raises(gh.DeviceError, match=r"\[cuda12\] extra"):
        open_backend("cuda", None)
    assert open_backend("auto", None).name == "cpu"
    assert "[cuda12]" in caplog.text


def test_auto_is_quiet_where_there_is_no_gpu(cupy, caplog):
    cupy.cuda.runtime.getDeviceCount.side_effect = RuntimeError("cudaErrorNoDevice: none")
    assert open_backend("auto", None).name == "cpu"
    assert not caplog.text


def test_a_launch_gives_cupy_the_cubin_and_64_bit_words(cupy):
    gpu.Gpu(0).run(Compiled("", b"a cubin"), 5, 64, [1, -2])
    with open(cupy.RawModule.call_args.kwargs["path"], "rb") as stored:  # noqa: PTH123
        assert stored.read() == b"a cubin"
    grid, block, words = cupy.RawModule().get_function().call_args.args
    assert (grid, block, words) == ((5,), (64,), (1, -2))
    assert {type(word) for word in words} == {np.int64}

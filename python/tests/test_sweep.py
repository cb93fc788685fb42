"""Sweeps, on several kinds of executor."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path

import numpy as np
import pytest
import reprise_sim as rp
from distributed import Client, LocalCluster
from support import GAS_TOML, assert_is_csv, gas, sim


@contextmanager
def dask():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with LocalCluster(dashboard_address=None, **options) as cluster, Client(cluster) as client:
        assert os.getpid() not in client.run(os.getpid).values()
        yield client.get_executor()


def processes(method):
    return lambda: ProcessPoolExecutor(2, multiprocessing.get_context(method))


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(
    "executor",
    [nullcontext, ThreadPoolExecutor, processes("fork"), processes("spawn"), dask],
    ids=["local", "threads", "fork", "spawn", "dask"],
)
def test_the_files_are_those_of_sim_sweep_and_a_second_call_finishes_what_is_missing(executor):
    Path("gas.toml").write_text(GAS_TOML)
    vary = {"group.0.radius": np.array([0.3, 0.5, 3]), "boundary.walls": ["reflect", "periodic"]}
    flags = ["--vary", "group.0.radius=0.3,0.5,3.0", "--vary", "boundary.walls=reflect,periodic"]
    flags += ["--seeds", 2, "--discard", 0.5, "--set", "seed=7"]
    sim("sweep", "gas.toml", "-o", "sim", *flags, code=1)

    def sweep(executor):
        keys = {"seeds": 2, "discard": 0.5, "set": {"seed": 7}}
        with pytest.warns(rp.RepriseWarning, match="group.0.radius=3.0 .* failed") as caught:
            summary = rp.sweep("gas.toml", "python", vary=vary, executor=executor, **keys)
        assert len([it for it in caught if it.category is rp.RepriseWarning]) == 4
        assert contents("python") == contents("sim")
        assert_is_csv(summary, Path("sim/summary.csv").read_text())

    with executor() as pool:
        sweep(pool)
        gone, cut, *finished = sorted(Path("python").glob("*.bin"))
        gone.unlink()
        os.truncate(cut, cut.stat().st_size // 2)
        Path("python/summary.csv").unlink()
        written = [path.stat().st_mtime_ns for path in finished]
        sweep(pool)
        assert [path.stat().st_mtime_ns for path in finished] == written


def test_a_dict_with_arrays_and_a_relative_path_reaches_workers_that_are_elsewhere():
    Path("more.csv").write_text("x,y,z\n0,0,-2\n")
    groups = [{"positions": np.eye(3), "temperature": 1}, {"layout": "file", "path": "more.csv"}]
    scene, vary = gas() | {"group": groups}, {"collisions": [None, {}], "group.1.mass": range(1, 3)}
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), os.chdir, ["/"]) as pool:
        summary = rp.sweep(scene, "folder", vary=vary, executor=pool)
    assert summary["collisions"].tolist() == ["none", "none", "{}", "{}"]
    assert summary["group.1.mass"].tolist() == [1, 2, 1, 2]
    assert summary["final_bodies"].tolist() == [4] * 4
    changes = {"collisions": {}, "group.1.mass": 2}
    assert summary["hash"][3] == rp.run(scene, "one.bin", set=changes).state_hash


def test_a_warning_about_a_file_comes_once():
    Path("bodies.csv").write_text("x,y,z,charge\n1,2,3,4\n")
    scene = gas() | {"group": [{"layout": "file", "path": "bodies.csv"}]}
    with pytest.warns(rp.RepriseWarning, match="charge") as caught:
        rp.sweep(scene, "folder", seeds=3)
    assert len(caught) == 1


def test_a_run_that_another_writer_holds_is_reported():
    path = Path("folder", rp.sweep(gas(), "folder")["file"][0])
    with (
        rp.Simulation(gas(), record=path),
        pytest.warns(rp.RepriseWarning, match="another process is writing it"),
        pytest.raises(rp.SimulationError, match="have not ended"),
    ):
        rp.sweep(gas(), "folder")


@pytest.mark.parametrize(
    ("keys", "kind", "message"),
    [
        ({"vary": {"run.durration": [1]}}, rp.ScenarioError, "did you mean"),
        ({"vary": {"run.duration": 1}}, rp.ScenarioError, "a list of values for run.duration"),
        ({"vary": {"boundary.walls": "open"}}, rp.ScenarioError, "a list of values"),
        ({"vary": {"run.duration": []}}, rp.ScenarioError, "run.duration: a value is missing"),
        ({"vary": {"run.duration": [1, 1]}}, rp.ScenarioError, "twice"),
        ({"vary": {"run.duration": range(10**12)}}, rp.ScenarioError, "at most 100000 runs"),
        ({"seeds": 0}, rp.ScenarioError, "seeds"),
        ({"seeds": [1, 2]}, TypeError, "seeds: 'list'"),
        ({"seeds": 10**12}, rp.ScenarioError, "at most 100000 runs"),
        ({"discard": -1}, rp.ScenarioError, "discard"),
        ({"executor": 4}, TypeError, "get_executor"),
    ],
)
def test_a_wrong_plan_is_refused_before_anything_is_written(keys, kind, message):
    with pytest.raises(kind, match=message):
        rp.sweep(gas(), "folder", **keys)
    assert not Path("folder").exists()

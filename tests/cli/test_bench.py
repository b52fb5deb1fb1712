import json
import subprocess
import sys


def test_bench_admits_its_residents_and_leaves_nothing_behind(tmp_path):
    sizes = ["--people", "14", "--drawn", "12", "--visits", "5"]
    command = [sys.executable, "-m", "edged", "bench", *sizes, "--folder", tmp_path, "--json"]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    assert ran.returncode == 0, ran.stderr
    report = json.loads(ran.stdout)
    assert (report["residents"], report["strangers"]) == (4, 1)
    assert (report["residents_admitted"], report["strangers_admitted"]) == (4, 0)
    assert 0 < report["median_ms"] <= report["p99_ms"]
    assert report["memory_mb"] > 50
    assert not [*tmp_path.iterdir()]

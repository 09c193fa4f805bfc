from tests.support.cubes import moving_storm
from tests.support.radar_files import write_radar
from tests.support.stack import Stack


def test_a_backup_restores_whole_into_an_empty_installation_only(installation, tmp_path):
    installation.wrb(
        "ingest", write_radar(tmp_path / "r.nc", moving_storm(7)), "--cube", "storm", "--latency", "5min"
    )
    run = installation.wrb("run", "--agent", "persistence", "--cube", "storm", "--track", "T1", "--limit", 1)[
        "run"
    ]
    installation.wrb("backup", folder := tmp_path / "backup")
    refused = installation.run("restore", folder)
    assert (refused.returncode, "already holds data" in refused.stderr) == (2, True)
    other = Stack()
    try:
        blob = next(folder.glob("store/v1/blobs/*/*"))
        blob.write_bytes((whole := blob.read_bytes())[:-1])
        assert "was altered" in other.run("restore", folder).stderr
        blob.write_bytes(whole)
        other.wrb("restore", folder)
        assert other.run("audit").returncode == 0
        assert other.wrb("rescore", run) == {"run": run, "differences": [], "episodes": 1}
    finally:
        other.close()

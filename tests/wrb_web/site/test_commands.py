import io
import json
import sys
from types import SimpleNamespace

import pytest
from django.core.management import call_command

from benchmark.contracts.errors import Refusal
from wrb_web.site import backups, seeding
from wrb_web.site.management.commands import audit


def test_the_demo_goes_in_order_once_and_resumes(wrb, monkeypatch):
    calls = []

    def second(admin):
        calls.append("second")
        if len(calls) == 2:
            raise OSError("cut off")

    monkeypatch.setitem(sys.modules, "a.demo", SimpleNamespace(ORDER=20, seed=second))
    monkeypatch.setitem(
        sys.modules, "b.demo", SimpleNamespace(ORDER=10, seed=lambda _: calls.append("first"))
    )
    monkeypatch.setattr(seeding, "apps_with", lambda name: ["a", "b"])
    with pytest.raises(OSError, match="cut off"):
        wrb("demo")
    assert wrb("demo") == {"seeded": ["a"]}
    assert wrb("demo") == {"seeded": []}
    assert calls == ["first", "second", "second"]


def test_an_empty_installation_passes_its_audit(wrb):
    assert wrb("audit")["ok"]


def test_an_audit_reports_every_fault_and_a_broken_check(db, monkeypatch):
    def breaks():
        yield "object 1 is altered"
        raise OSError("unreadable")

    monkeypatch.setattr(audit, "app_modules", lambda name: [SimpleNamespace(CHECKS=[breaks, list])])
    output = io.StringIO()
    with pytest.raises(SystemExit) as stopped:
        call_command("audit", "--json", stdout=output)
    assert stopped.value.code == 1
    assert [check["faults"] for check in json.loads(output.getvalue())["checks"]] == [
        ["object 1 is altered", "The check could not finish: OSError: unreadable"],
        [],
    ]


def test_a_backup_refuses_programs_of_another_version_than_the_servers(wrb, tmp_path, monkeypatch):
    for name in ("pg_ctl", "pg_dump"):
        (tmp_path / name).write_text("#!/bin/sh\necho 'pg_dump (PostgreSQL) 99.1'")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("WRB_POSTGRES_BIN", str(tmp_path))
    with pytest.raises(Refusal, match=r"that version's programs\. Found: .* 99\.1"):
        wrb("backup", tmp_path / "backup")
    assert not (tmp_path / "backup").exists()


def test_a_backup_is_not_restored_into_an_earlier_postgresql(wrb, tmp_path, monkeypatch):
    monkeypatch.setattr(backups, "ensure_database", lambda **_: None)
    (tmp_path / "backup.json").write_text(
        json.dumps({"format": backups.FORMAT, "postgresql": 99, "files": {}})
    )
    with pytest.raises(Refusal, match="needs PostgreSQL 99 or later"):
        wrb("restore", tmp_path)

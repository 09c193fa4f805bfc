"""`make run` on a fresh WRB_HOME, once the installation is done: when each part of the demo is there."""

import subprocess
import time

from wrb_web.discovery import SOURCE_ROOT

PARTS = {
    "A scored run": "runs_run WHERE state = 'finished'",
    "A case at the desk": "desk_studycase",
    "A campaign to label": "gold_campaign",
    "The leaderboard": "leaderboard_version",
    "All of the demo": "(SELECT WHERE NOT EXISTS (SELECT FROM jobs_job WHERE finished_at IS NULL)) AS idle",
}


def main() -> None:
    from tests.support.stack import Stack

    subprocess.run(["make", "-s", "setup"], cwd=SOURCE_ROOT, check=True)
    stack = Stack()
    stack.command = lambda *_: ["make", "-s", "-C", str(SOURCE_ROOT), "run", f"ARGS=--port {stack.port}"]
    started, waiting = time.monotonic(), dict(PARTS)
    try:
        stack.up()
        print(f"The address is printed, with cubes to browse: {time.monotonic() - started:.0f} s", flush=True)
        while waiting and time.monotonic() - started < 900:
            for part, rows in list(waiting.items()):
                if stack.sql(f"SELECT FROM {rows} LIMIT 1"):
                    print(f"{part}: {time.monotonic() - started:.0f} s", flush=True)
                    del waiting[part]
            time.sleep(1)
        assert not waiting and not stack.sql("SELECT title, error FROM jobs_job WHERE state = 'failed'")
    finally:
        subprocess.run([SOURCE_ROOT / ".venv/bin/wrb", "down"], env=stack.env, capture_output=True)
        stack.close()

"""PostgreSQL, Redis and MinIO on loopback, as several machines would share them."""

import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import pytest
import s3fs

from benchmark.contracts.errors import Refusal
from tests.support.stack import eventually, free_port, listening
from wrb_web.launcher.binaries import conda_programs
from wrb_web.launcher.postgres import PrivatePostgres

KEY, SECRET = "test-only", "test-only-secret"


class LoopbackPostgres(PrivatePostgres):
    def serve(self, port):
        self._make_folders()
        self._initialise()
        options = f"-k {self.sockets} -h 127.0.0.1 -p {port} -c fsync=off"
        self._program(
            "pg_ctl", "start", "-w", "-D", str(self.data), "-l", f"{self.folder}/log", "-o", options
        )


@contextmanager
def _serving(command, port, folder, **environment):
    quiet = {"stdout": subprocess.DEVNULL, "cwd": folder, "env": {"HOME": str(folder), **environment}}
    with subprocess.Popen(list(map(str, command)), **quiet) as server:
        try:
            assert eventually(lambda: server.poll() is not None or listening(port)) and server.poll() is None
            yield
        finally:
            server.kill()


@contextmanager
def shared_servers():
    """Yields the environment of an installation that uses them."""
    with ExitStack() as running:
        folder = Path(running.enter_context(tempfile.TemporaryDirectory(prefix="wrb-servers-")))
        folder.chmod(0o711)
        try:
            programs = conda_programs(folder, "test-servers", ["redis-server", "minio-server"], print)
        except Refusal as refusal:
            pytest.skip(f"Redis and MinIO are absent: {refusal}")
        database, broker, store = free_port(), free_port(), free_port()
        postgres = LoopbackPostgres(folder, durable=False)
        running.callback(postgres.destroy)
        postgres.serve(database)
        redis = [programs / "redis-server", "--bind", "127.0.0.1", "--port", broker, "--save", ""]
        running.enter_context(_serving(redis, broker, folder))
        minio = [
            programs / "minio",
            "server",
            "--quiet",
            "--address",
            f"127.0.0.1:{store}",
            folder / "objects",
        ]
        options = {"ROOT_USER": KEY, "ROOT_PASSWORD": SECRET, "UPDATE": "off", "BROWSER": "off"}
        running.enter_context(_serving(minio, store, folder, **{f"MINIO_{k}": v for k, v in options.items()}))
        endpoint = f"http://127.0.0.1:{store}"
        eventually(lambda: httpx.get(f"{endpoint}/minio/health/cluster", trust_env=False).is_success)
        access = {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }
        with pytest.MonkeyPatch.context() as patch:
            for name, value in access.items():
                patch.setenv(name, value)
            s3fs.S3FileSystem(key=KEY, secret=SECRET, endpoint_url=endpoint).mkdir("wrb")
        yield {
            **access,
            "WRB_DATABASE_URL": f"postgresql://wrb@127.0.0.1:{database}/postgres",
            "WRB_BROKER_URL": f"redis://127.0.0.1:{broker}/0",
            "WRB_STORE_URL": "s3://wrb/lab",
        }

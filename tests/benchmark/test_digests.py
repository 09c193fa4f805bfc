import hashlib

import pytest

from benchmark.contracts.base import RunningDigest, digest


@pytest.mark.parametrize(("parts", "joined"), [([], b""), (["a"], b"a"), (["", "b", "c"], b"\x1fb\x1fc")])
def test_a_running_digest_is_the_digest_of_its_parts(parts, joined):
    running = RunningDigest()
    for part in parts:
        running.add(part)
    assert running.digest() == digest(*parts) == hashlib.sha256(joined).hexdigest()

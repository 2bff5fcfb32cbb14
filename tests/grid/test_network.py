import re
import shutil
import subprocess

import pytest

from tests.support import SCGRID


@pytest.mark.slow
def test_the_demo_listens_on_and_contacts_loopback_only(tmp_path):
    """In a network namespace that has nothing but loopback, with every socket call traced."""
    if not (shutil.which("strace") and shutil.which("ip")) or subprocess.run(["unshare", "-n", "true"]).returncode:
        pytest.skip("needs strace, ip and the right to make a network namespace")
    trace = tmp_path / "trace"
    calls = "trace=connect,bind,listen,sendto,sendmsg,sendmmsg"
    traced = ["strace", "-f", "--seccomp-bpf", "-yy", "-s", "0", "-e", calls, "-o", trace]
    isolated = ["unshare", "-n", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    ended = subprocess.run(
        [*isolated, *traced, *SCGRID, "demo", "--out", tmp_path / "out"], capture_output=True, text=True
    )
    assert ended.returncode == 0, ended.stderr
    assert "pbmc_simulated_batches" in ended.stdout
    lines = trace.read_text().splitlines()
    sent = "\n".join(line for line in lines if " bind(" not in line)
    contacted = set(re.findall(r'(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"', sent))
    listening = set(re.findall(r"listen\(\d+<TCP(?:v6)?:\[\[?([^\]]+?)\]?:\d+\]", sent))
    assert contacted and listening
    assert contacted | listening <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}

"""Everything runs in a network namespace that has loopback alone, while strace lists every address tried."""

import ipaddress
import re
import sys
from pathlib import Path

from workspaces import edit_params, lower_gates, run, shrink_default_params

from gesture_models.environment import NO_CALLS_HOME
from gesture_models.hands.networks.download import hand_networks

ADDRESS = re.compile(r'sin6?_port=htons\((\d+)\).*?inet_(?:addr\(|pton\(AF_INET6, )"([^"]+)"')
NAME_LOOK_UP_PORT = 53


def test_nothing_tries_an_address_beyond_loopback(tmp_path):
    hand_networks()
    root, log = tmp_path / "work", tmp_path / "addresses.log"
    run(tmp_path, "gestures", "init", root)
    edit_params(root, shrink_default_params)
    lower_gates(root, 0.3)

    isolated = ("unshare", "--net", "--map-root-user")
    traced = (
        "strace",
        "-f",
        "--seccomp-bpf",
        "-qq",
        "-o",
        log,
        "-e",
        "trace=connect,sendto,sendmsg,sendmmsg",
    )
    # This process has imported the package, and must not do the silencing for those under test.
    as_a_user = ("env", *(f"--unset={name}" for name in NO_CALLS_HOME))
    run(root, *isolated, *traced, *as_a_user, sys.executable, Path(__file__).with_name("offline_day.py"))

    tried = {(int(port), ipaddress.ip_address(host)) for port, host in ADDRESS.findall(log.read_text())}
    assert tried
    assert {
        (port, host) for port, host in tried if port == NAME_LOOK_UP_PORT or not host.is_loopback
    } == set()

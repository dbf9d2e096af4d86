"""Two machines on one cable, as network namespaces. They reach each other and nothing else."""

import os
import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

SERVER_NAME, SERVER_ADDRESS, CLIENT_ADDRESS = "models.test", "192.0.2.1", "192.0.2.2"


def _ip(command):
    subprocess.run(["ip", *command.split()], check=True)


@contextmanager
def server_and_client():
    """The command prefix that runs a program on each."""
    server, client = names = [f"gestures-{role}-{os.getpid()}" for role in ("server", "client")]
    with ExitStack() as stack:
        for name in names:
            _ip(f"netns add {name}")
            stack.callback(_ip, f"netns delete {name}")
            # `ip netns exec` lays these files over those of /etc.
            (etc := Path("/etc/netns", name)).mkdir(parents=True)
            stack.callback(shutil.rmtree, etc)
            (etc / "hosts").write_text(f"127.0.0.1 localhost\n{SERVER_ADDRESS} {SERVER_NAME}\n")
            (etc / "resolv.conf").write_text("nameserver 127.0.0.1\n")
        _ip(f"-n {server} link add cable type veth peer name cable netns {client}")
        for name, address in zip(names, (SERVER_ADDRESS, CLIENT_ADDRESS), strict=True):
            _ip(f"-n {name} address add {address}/24 dev cable")
            for link in ("lo", "cable"):
                _ip(f"-n {name} link set {link} up")
        yield [("ip", "netns", "exec", name) for name in names]

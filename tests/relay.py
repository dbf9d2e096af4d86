"""A port on loopback that passes bytes on to another, as a good, slow or dead network would."""

import socket
import threading
import time
from contextlib import suppress


class Relay:
    def __init__(self, port):
        self.passes = lambda chunk: True
        """Bytes that it says no to are swallowed, and the connection stays open."""
        self.bytes_per_second = float("inf")
        self._port = port
        self._sockets = [socket.create_server(("127.0.0.1", 0))]
        self.url = f"http://127.0.0.1:{self._sockets[0].getsockname()[1]}"

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        for one in self._sockets:
            with one, suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            while True:
                ends = self._sockets[0].accept()[0], socket.create_connection(("127.0.0.1", self._port))
                self._sockets += ends
                for pair in (ends, ends[::-1]):
                    threading.Thread(target=self._carry, args=pair, daemon=True).start()

    def _carry(self, source, target):
        swallowed = False
        with suppress(OSError):
            while chunk := source.recv(16384):
                time.sleep(len(chunk) / self.bytes_per_second)
                if self.passes(chunk):
                    target.sendall(chunk)
                else:
                    swallowed = True
            if not swallowed:
                target.shutdown(socket.SHUT_WR)

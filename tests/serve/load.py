"""Steady load on a service from several connections."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import cycle

from servers import wait_until


def post(connection, path, body, kind="application/octet-stream"):
    connection.request("POST", path, body, {"Content-Type": kind})
    response = connection.getresponse()
    return response.status, json.loads(response.read())


@contextmanager
def under_load(port, pictures, clients):
    """Yields a growing list of each answer's status and version. A broken connection raises at the end."""
    answers, is_over = [], threading.Event()

    def ask():
        with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
            for picture in cycle(pictures):
                status, answer = post(connection, "/v1/predict/pose", picture)
                answers.append((status, answer.get("version")))
                if is_over.is_set():
                    return

    with ThreadPoolExecutor(clients) as pool:
        running = [pool.submit(ask) for _ in range(clients)]
        try:
            yield answers
        finally:
            is_over.set()
        for client in running:
            client.result()


def wait_for_version(answers, version, in_a_row=12):
    wait_until(lambda: answers[-in_a_row:] == [(200, version)] * in_a_row, 120, f"version {version}")

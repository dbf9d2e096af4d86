"""Prometheus metrics. No label value comes from a caller, so their number is bounded."""

import time
from collections.abc import Iterator
from http import HTTPMethod

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gesture_models.runtime.events.stream import Event
from gesture_models.serve.catalogue import Catalogue

SCORES = (0.25, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


class Metrics:
    def __init__(self, catalogue: Catalogue) -> None:
        self.registry = own = CollectorRegistry()
        self.requests = Counter(
            "gestures_requests", "HTTP requests.", ["method", "route", "status"], registry=own
        )
        self.seconds = Histogram("gestures_request_seconds", "Time to answer.", ["route"], registry=own)
        self.predictions = Counter(
            "gestures_predictions", "Uploads answered.", ["task", "label"], registry=own
        )
        self.frames = Counter("gestures_frames", "Live frames, by their outcome.", ["outcome"], registry=own)
        self.events = Counter("gestures_events", "Live gestures.", ["task", "label"], registry=own)
        self.repeats = Counter("gestures_repeats", "Repeats of held poses.", ["task", "label"], registry=own)
        seen = ["task", "via"]
        self.inputs = Counter("gestures_inputs", "Inputs looked at after their answer.", seen, registry=own)
        self.no_hand = Counter("gestures_no_hand", "Those in which no hand was found.", seen, registry=own)
        self.scores = Histogram("gestures_score", "Of the others.", seen, buckets=SCORES, registry=own)
        self.skipped = Counter("gestures_inputs_skipped", "Not looked at, for load.", ["task"], registry=own)
        self.shadowed = Counter(
            "gestures_shadowed", "The challenger's answers.", ["task", "outcome"], registry=own
        )
        self.uploads = Gauge("gestures_uploads_in_progress", "Uploads not yet answered.", registry=own)
        self.streams = Gauge("gestures_streams_open", "Live streams.", registry=own)
        own.register(_ServedModels(catalogue))
        ProcessCollector(registry=own)

    def count(self, event: Event) -> None:
        """A gesture counts once, however long it is held."""
        if event.kind != "release":
            (self.events if event.kind == "start" else self.repeats).labels(event.task, event.label).inc()


class _ServedModels(Collector):
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    def collect(self) -> Iterator[GaugeMetricFamily]:
        version = GaugeMetricFamily("gestures_model_version", "In use; 0 for a folder.", labels=["task"])
        stale = GaugeMetricFamily("gestures_model_stale", "1 if the last look-up failed.", labels=["task"])
        for task, recognizer in self._catalogue.recognizers.items():
            version.add_metric([task], int(recognizer.version or 0))
            stale.add_metric([task], recognizer.problem is not None)
        yield from (version, stale)


class Measured:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 500

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, send_and_note)
        finally:
            route = getattr(scope.get("route"), "path", "other")
            method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
            self._metrics.requests.labels(method, route, status).inc()
            self._metrics.seconds.labels(route).observe(time.perf_counter() - started)

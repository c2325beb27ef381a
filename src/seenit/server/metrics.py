"""Prometheus metrics. No label holds a caller's text, so their number is bounded."""

from collections.abc import Callable
from http import HTTPMethod

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)

JOB_SECONDS = (0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800)


class Metrics:
    def __init__(
        self,
        queued: Callable[[], int],
        references: Callable[[], int],
        open_reviews: Callable[[], int],
    ) -> None:
        registry = self._registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter(
            "seenit_http_requests", "Requests", ["method", "route", "status"], registry=registry
        )
        self._request_seconds = Histogram(
            "seenit_http_request_seconds", "Time to answer", ["route"], registry=registry
        )
        self._jobs = Counter("seenit_jobs", "Finished jobs", ["kind", "ended"], registry=registry)
        self._job_seconds = Histogram(
            "seenit_job_seconds", "Time to run", ["kind"], buckets=JOB_SECONDS, registry=registry
        )
        for name, meaning, read in (
            ("seenit_queued_jobs", "Jobs that are arriving, waiting or running", queued),
            ("seenit_references", "References in the library", references),
            ("seenit_open_reviews", "Pairs that wait for a decision", open_reviews),
        ):
            Gauge(name, meaning, registry=registry).set_function(read)

    def request(self, method: str, route: str, status: int, seconds: float) -> None:
        known = method if method in HTTPMethod.__members__ else "other"
        self._requests.labels(known, route, status).inc()
        self._request_seconds.labels(route).observe(seconds)

    def job(self, kind: str, ended: str, seconds: float) -> None:
        self._jobs.labels(kind, ended).inc()
        self._job_seconds.labels(kind).observe(seconds)

    def text(self) -> bytes:
        return generate_latest(self._registry)

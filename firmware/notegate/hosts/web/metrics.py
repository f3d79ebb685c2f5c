"""Prometheus metrics. The counters come from the journal, so a restart does not reset them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from notegate.acceptor.database import JournalError
from notegate.acceptor.records import Counts, amounts
from notegate.acceptor.terms import Fault, State
from notegate.hosts.web.device import Device
from notegate.hosts.web.problems import JSON_REFUSALS
from notegate.money import format_amount

RECENT_NOTES = 200
QUANTILES = (0.5, 0.9, 0.99, 1.0)

Rows = Iterable[tuple[Sequence[str], float]]


def metrics_routes(device: Device) -> APIRouter:
    routes = APIRouter(tags=["watch"])

    @routes.get("/metrics", response_class=PlainTextResponse, responses=JSON_REFUSALS)
    async def metrics() -> Response:
        """Prometheus's text format."""
        return Response(generate_latest(_Metrics(device)), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    return routes


class _Metrics(Collector):
    def __init__(self, device: Device) -> None:
        self._device = device

    def collect(self) -> Iterator[Metric]:
        status = self._device.status
        states = [([state], state is status.state) for state in State]
        faults = [([fault], fault in status.faults) for fault in Fault]
        yield _gauge("state", "1 for the present state.", ["state"], states)
        yield _gauge("fault", "1 for each present fault.", ["fault"], faults)
        yield _single("accepting", "1 if a note would be taken now.", status.accepting)
        yield _single("needs_service", "Parts that have drifted.", len(status.needs_service))
        yield _single("event_streams", "Open event streams.", self._device.streams)
        with suppress(JournalError):
            yield from self._from_journal()

    def _from_journal(self) -> Iterator[Metric]:
        journal = self._device.journal
        totals = journal.totals()
        outcomes = [([outcome], count) for outcome, count in totals.outcomes.items()]
        reasons = [([reason], count) for reason, count in totals.reasons.items()]
        yield _counter("notes", "Finished notes.", ["outcome"], outcomes)
        yield _counter("not_credited", "Notes not credited.", ["reason"], reasons)
        yield _single("flagged_notes", "Notes that wait for the operator.", totals.flagged)
        by_value, by_currency = ["currency", "value"], ["currency"]
        yield _counter("credited_notes", "Credits.", by_value, _notes(totals.credited))
        yield _counter("credited_amount", "Their sum.", by_currency, _sums(totals.credited))
        yield _gauge("cashbox_notes", "Notes in the cashbox.", by_value, _notes(totals.cashbox))
        yield _gauge("cashbox_amount", "Their sum.", by_currency, _sums(totals.cashbox))
        recent = journal.notes(limit=RECENT_NOTES)
        times = sorted(note.verdict_ms / 1000 for note in recent if note.verdict_ms is not None)
        yield _gauge(
            "verdict_seconds",
            f"From stopping a note to its verdict, over the last {RECENT_NOTES} notes.",
            ["quantile"],
            [([f"{q:g}"], times[math.ceil(q * len(times)) - 1]) for q in QUANTILES if times],
        )


def _notes(counts: Counts) -> Rows:
    return [([note.currency, format_amount(note.value)], count) for note, count in counts.items()]


def _sums(counts: Counts) -> Rows:
    return [([currency], float(amount)) for currency, amount in amounts(counts).items()]


def _single(name: str, meaning: str, value: float) -> Metric:
    return _gauge(name, meaning, [], [([], value)])


def _family(
    kind: type[GaugeMetricFamily | CounterMetricFamily],
    name: str,
    meaning: str,
    labels: Sequence[str],
    rows: Rows,
) -> Metric:
    family = kind(f"notegate_{name}", meaning, labels=labels)
    for values, number in rows:
        family.add_metric(values, number)
    return family


_gauge, _counter = partial(_family, GaugeMetricFamily), partial(_family, CounterMetricFamily)

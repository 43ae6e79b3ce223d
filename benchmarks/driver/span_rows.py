"""The rows on spans."""

from collections.abc import Iterator

from .jobs import Spans, TracyZones
from .model import Figure, Row, Target


def spans() -> Iterator[Row]:
    def beside(label: str, job: Spans, suffix: str, bound: float, **more: Figure) -> Row:
        target = Target("at most", bound, "a statement", Figure(job, f"statement{suffix}"))
        return Row(label, "ns", {"sotto": Figure(job, f"span{suffix}"), **more}, target)

    queued, recorded = Spans(is_recorded=False), Spans(is_recorded=True)
    yield beside("A span that is off", queued, "_off", 2.5)
    for name, job in (("queued", queued), ("recorded", recorded)):
        yield beside(f"A span, {name}", job, "", 2.3, tracy=Figure(TracyZones(), "span"))
        cells = {"sotto": Figure(job, "allocations")}
        yield Row(f"A span, {name}: allocations", "", cells, Target("under", 0.001))
    yield Row("A zone with no values", "ns", {"tracy": Figure(TracyZones(), "bare")})

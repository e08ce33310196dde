"""The status page: incidents, doctor's findings, and where the library is."""

from starlette.responses import Response

from api.pages.visit import Visit
from pipeline import commands
from pipeline.i18n import text
from pipeline.lifecycle.reconciling import Incident, IncidentKind

_LOSSES = (IncidentKind.UNMOUNTED, IncidentKind.VANISHED)
_WORST_FIRST = ("broken", "warning", "ok", "note")


def open_incidents(visit: Visit) -> list[Incident]:
    return [each for each in visit.services.store.incidents.open().values() if each.alerted]


def _unconfirmed_losses(incidents: list[Incident]) -> list[Incident]:
    return [each for each in incidents if each.kind in _LOSSES and not each.confirmed]


def show(visit: Visit) -> Response:
    incidents = open_incidents(visit)
    return visit.render("status.html", incidents=incidents, losses=_unconfirmed_losses(incidents))


def findings(visit: Visit) -> Response:
    found = visit.request.app.state.checkup.findings(again=visit.request.method == "POST")
    ordered = sorted(found, key=lambda finding: _WORST_FIRST.index(finding.level))
    return visit.render("findings.html", findings=ordered)


def reconcile(visit: Visit) -> Response:
    commands.reconcile(visit.services)
    return visit.done(text("The library is being checked. Changes show in a moment."), "/status")


def ask_loss(visit: Visit) -> Response:
    if losses := _unconfirmed_losses(open_incidents(visit)):
        return visit.render("ask_loss.html", losses=losses)
    raise commands.Refused(text("No loss is waiting to be confirmed."))


def confirm_loss(visit: Visit) -> Response:
    commands.reconcile(visit.services, confirm=True)
    return visit.done(text("The loss is confirmed."), "/status")

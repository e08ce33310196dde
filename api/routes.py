"""The JSON API's route table, with what each route takes and gives."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from itertools import groupby

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from api import endpoints, schemas
from api.auth import require_bearer
from pipeline.recognition.model import Correction
from pipeline.views import DownloadDetail

PREFIX = "/api/v1"

Endpoint = Callable[[Request], Awaitable[Response]]


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    endpoint: Endpoint
    reply: type[BaseModel]
    body: type[BaseModel] | None = None
    query: type[BaseModel] | None = None
    successes: tuple[int, ...] = (200,)


OPERATIONS = [
    Operation(
        "POST",
        "/downloads",
        endpoints.submit,
        schemas.SubmitReply,
        schemas.SubmitRequest,
        successes=(200, 202),
    ),
    Operation(
        "GET", "/downloads", endpoints.list_downloads, schemas.DownloadList, query=schemas.ListQuery
    ),
    Operation("POST", "/downloads/retry", endpoints.retry_all, schemas.DownloadList),
    Operation("GET", "/downloads/{id}", endpoints.show, DownloadDetail),
    Operation("POST", "/downloads/{id}/cancel", endpoints.cancel, DownloadDetail),
    Operation("POST", "/downloads/{id}/retry", endpoints.retry, DownloadDetail),
    Operation(
        "POST", "/downloads/{id}/approve", endpoints.approve, DownloadDetail, schemas.ApproveRequest
    ),
    Operation("POST", "/downloads/{id}/undo", endpoints.undo, DownloadDetail),
    Operation("POST", "/downloads/{id}/relink", endpoints.relink, DownloadDetail),
    Operation(
        "POST", "/downloads/{id}/remove", endpoints.remove, DownloadDetail, schemas.RemoveRequest
    ),
    Operation("PUT", "/downloads/{id}/plan", endpoints.correct, DownloadDetail, Correction),
    Operation(
        "POST",
        "/reconcile",
        endpoints.reconcile,
        schemas.ReconcileReply,
        schemas.ReconcileRequest,
        successes=(202,),
    ),
]


def routes() -> list[Route]:
    """One route for each path, so that a wrong method is told all the right ones."""
    by_path = groupby(OPERATIONS, lambda operation: operation.path)
    return [_route(path, {each.method: each.endpoint for each in same}) for path, same in by_path]


def _route(path: str, by_method: dict[str, Endpoint]) -> Route:
    async def endpoint(request: Request) -> Response:
        require_bearer(request)
        return await by_method["GET" if request.method == "HEAD" else request.method](request)

    return Route(PREFIX + path, endpoint, methods=list(by_method))

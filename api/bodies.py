"""Reading request bodies, and refusing an over-long one before it is all here."""

import json
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import TypeVar

from pydantic import BaseModel
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Message

from pipeline.i18n import text
from pipeline.intake.limits import MAX_LINKS, MAX_TEXT_BYTES, MAX_TORRENT_BYTES, MIB, TooLarge

Model = TypeVar("Model", bound=BaseModel)

MAX_JSON_BYTES = 13 * MIB  # the source and the context at their limit, with every byte escaped
MAX_FORM_BYTES = 256 * MIB


def _capped(request: Request, limit: int) -> Request:
    too_large = text(
        "The request is larger than {limit} MiB. Send it in several parts.", limit=limit // MIB
    )
    if int(request.headers.get("content-length", 0)) > limit:
        raise TooLarge(too_large)
    received = 0

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise TooLarge(too_large)
        return message

    return Request(request.scope, receive)


async def json_body(request: Request, model: type[Model]) -> Model:
    """An empty body is an empty object."""
    body = await _capped(request, MAX_JSON_BYTES).body()
    try:
        # Not pydantic's parser: it refuses a BOM, and half an emoji that a client has cut.
        return model.model_validate(json.loads(body if body.strip() else "{}"))
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError):
        raise HTTPException(
            400, 'The body is not JSON. Send JSON such as {"source": "magnet:?…"}.'
        ) from None


def is_multipart(request: Request) -> bool:
    return request.headers.get("content-type", "").lower().startswith("multipart/form-data")


@asynccontextmanager
async def form_body(request: Request) -> AsyncIterator[FormData]:
    capped = _capped(request, MAX_FORM_BYTES)
    try:
        form = await capped.form(max_files=MAX_LINKS + 1, max_part_size=MAX_TEXT_BYTES)
    except HTTPException as error:
        past_a_limit = error.detail.startswith(("Too many", "Part exceeded"))
        raise HTTPException(413 if past_a_limit else 400, error.detail) from None
    try:
        yield form
    finally:
        await form.close()


def field(form: FormData, name: str) -> str:
    return "\n".join(value for value in form.getlist(name) if isinstance(value, str))


async def uploads(form: FormData) -> Sequence[tuple[str, bytes]]:
    """(name, content) of each file. One past the limit is read only far enough to be refused."""
    return [
        (value.filename or "", await value.read(MAX_TORRENT_BYTES + 1))
        for _, value in form.multi_items()
        if isinstance(value, UploadFile) and (value.filename or value.size)
    ]

"""What Postgres announces as it is committed: transitions, and new plans."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn

import psycopg
from pydantic import BaseModel, ConfigDict, Field

from pipeline.store.database import WAIT_SECONDS

_TRANSITIONS, _PLANS = "magshelf_transitions", "magshelf_plans"
_QUIET_SECONDS = 30


class Transition(BaseModel):
    model_config = ConfigDict(serialize_by_alias=True)

    id: int
    from_state: str | None = Field(alias="from")
    to_state: str = Field(alias="to")
    error_code: str | None


@dataclass(frozen=True)
class Replanned:
    id: int


async def listen(
    url: str, *, begun: Callable[[], None], heard: Callable[[Transition | Replanned], None]
) -> NoReturn:
    """Nothing is missed from `begun` until it raises `psycopg.Error`."""
    async with await psycopg.AsyncConnection.connect(
        url, autocommit=True, connect_timeout=WAIT_SECONDS, tcp_user_timeout=_QUIET_SECONDS * 1000
    ) as connection:
        await connection.execute(f"LISTEN {_TRANSITIONS}; LISTEN {_PLANS}")
        begun()
        while True:
            async for notice in connection.notifies(timeout=_QUIET_SECONDS):
                if notice.channel == _PLANS:
                    heard(Replanned(int(notice.payload)))
                else:
                    heard(Transition.model_validate_json(notice.payload))
            await connection.execute("SELECT")  # a server that vanished never hangs up

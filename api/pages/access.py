"""Signing in and out, and telling our own forms from another site's."""

import hmac
import ipaddress
import math
import re
import secrets
import threading
import time
from collections.abc import Callable
from datetime import timedelta

import structlog
from starlette.responses import Response

from api.auth import is_token
from api.pages.visit import SESSION_COOKIE, Visit
from pipeline.i18n import Text, text
from pipeline.store.sessions import Sessions

log = structlog.get_logger()

LIFETIME = timedelta(days=90)
TRIES = 5
WINDOW_SECONDS = 60

_OWN_PAGE = re.compile(r"(?:/[a-z0-9]+)+")


class Throttle:
    """At most `TRIES` failures from one address in any `WINDOW_SECONDS`."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._failures: dict[str, list[float]] = {}  # the longest quiet first
        self._lock = threading.Lock()

    def attempt(self, address: str, *, failed: bool) -> int:
        """Seconds to wait before an attempt counts; 0 if this one does."""
        key, now = _network_of(address), self._clock()
        since = now - WINDOW_SECONDS
        with self._lock:
            while (oldest := next(iter(self._failures), None)) is not None:
                if self._failures[oldest][-1] > since:
                    break
                del self._failures[oldest]
            recent = [at for at in self._failures.get(key, ()) if at > since]
            if len(recent) >= TRIES:
                return math.ceil(recent[0] - since)
            if failed:
                self._failures.pop(key, None)
                self._failures[key] = [*recent, now]
            return 0


def _network_of(address: str) -> str:
    """One IPv6 machine has a whole /64 to pick from."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))


def _sessions(visit: Visit) -> Sessions:
    return Sessions(visit.services.store.database)


def _key(visit: Visit, secret: str) -> bytes:
    token = visit.services.settings.http.token
    assert token, "`load_settings` fills it in"
    return hmac.digest(token.get_secret_value().encode(), secret.encode(), "sha256")


def has_session(visit: Visit) -> bool:
    return bool(visit.secret) and _sessions(visit).is_open(_key(visit, visit.secret))


def is_from_another_site(visit: Visit) -> bool:
    """Browsers tell this over HTTPS and on localhost. Another port is "same-site"."""
    return visit.request.headers.get("sec-fetch-site") in ("cross-site", "same-site")


def is_our_form(visit: Visit) -> bool:
    return hmac.compare_digest(visit.form.get("csrf", "").encode(), visit.csrf.encode())


def _form(visit: Visit, status: int = 200, refusal: Text | None = None) -> Response:
    return visit.render("sign_in.html", status, refusal=refusal)


def _onward(visit: Visit) -> Response:
    wanted = visit.query.get("next", "")
    return visit.redirect(wanted if _OWN_PAGE.fullmatch(wanted) else "/")


def sign_in_form(visit: Visit) -> Response:
    return _onward(visit) if has_session(visit) else _form(visit)


def sign_in(visit: Visit) -> Response:
    address = visit.request.client.host if visit.request.client else ""
    right = is_token(visit.services.settings, visit.form.get("token", ""))
    if wait := visit.request.app.state.throttle.attempt(address, failed=not right):
        refusal = text("Too many wrong tokens. Try again in {seconds} s.", seconds=wait)
        response = _form(visit, 429, refusal)
        response.headers["Retry-After"] = str(wait)
        return response
    if not right:
        log.warning("a sign-in failed", address=address)
        return _form(visit, 403, text("That is not the token. Copy it again, whole."))
    secret = secrets.token_urlsafe(32)
    _sessions(visit).open(_key(visit, secret), LIFETIME)
    return visit.remember(_onward(visit), SESSION_COOKIE, secret, int(LIFETIME.total_seconds()))


def sign_out(visit: Visit) -> Response:
    _sessions(visit).close(_key(visit, visit.secret))
    return visit.remember(visit.redirect("/sign-in"), SESSION_COOKIE, "", 0)

from base64 import b64encode
from datetime import UTC, datetime

import pytest

from pipeline.clients.errors import ServiceError
from pipeline.clients.webhook import Webhook
from tests.standins.webhook import WebhookStandIn


def test_the_payload_arrives_as_json():
    with WebhookStandIn() as server:
        Webhook(server.url).post({"text": "Брат <2>", "at": datetime(2026, 1, 2, tzinfo=UTC)})
    assert server.events == [{"text": "Брат <2>", "at": "2026-01-02T00:00:00Z"}]


def test_the_addresss_query_and_password_are_sent():
    with WebhookStandIn() as server:
        Webhook(server.url.replace("//", "//me:word@") + "?token=abc").post({})
    [request] = server.requests
    assert request.query == {"token": "abc"}
    assert request.headers["Authorization"] == f"Basic {b64encode(b'me:word').decode()}"


def test_a_bad_status_is_answered_and_left_for_the_caller_to_retry():
    with WebhookStandIn(status=503) as server, pytest.raises(ServiceError, match="503") as raised:
        Webhook(server.url).post({})
    assert raised.value.answered
    assert len(server.requests) == 1


def test_a_receiver_that_was_down_gets_the_next_try():
    with WebhookStandIn() as server:
        webhook = Webhook(server.url)
        server.stop()
        with pytest.raises(ServiceError, match="connection was refused") as raised:
            webhook.post({"id": 1})
        server.start()
        webhook.post({"id": 1})
    assert not raised.value.answered
    assert server.events == [{"id": 1}]

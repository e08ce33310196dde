"""The `web` process."""

import uvicorn

from api.app import create_app
from pipeline.process import start


def main() -> None:
    with start() as services:
        http = services.settings.http
        uvicorn.run(
            create_app(services),
            host=http.host,
            port=http.port,
            forwarded_allow_ips=list(http.trusted_proxies),
            log_config=None,
            access_log=False,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=3,
        )


if __name__ == "__main__":
    main()

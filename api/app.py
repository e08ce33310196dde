"""The Starlette application."""

from starlette.applications import Starlette

from api import health, problems, routes
from pipeline.services import Services


def create_app(services: Services) -> Starlette:
    app = Starlette(routes=[*routes.routes(), *health.ROUTES], exception_handlers=problems.HANDLERS)
    app.state.services = services
    return app

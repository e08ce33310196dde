import pytest

from tests.rig.web import Site, shared_stack


@pytest.fixture
def site(stack):
    with Site(stack) as site:
        yield site


@pytest.fixture(scope="module")
def shared(tmp_path_factory, postgres, redis_server, qbittorrent):
    """One site for a whole module."""
    with (
        shared_stack(tmp_path_factory, postgres, redis_server, qbittorrent) as stack,
        Site(stack) as site,
    ):
        yield site

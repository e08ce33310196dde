import re
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("group", ["main", "dev"])
def test_the_pins_satisfy_pyproject(group):
    """If this fails, run `./run pin`."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wanted = project["project"]["dependencies"] + project["dependency-groups"].get(group, [])
    written = (ROOT / f"requirements/{group}.txt").read_text()
    pins = dict(re.findall(r"(?m)^([\w.-]+)==(\S+).* \\\n +--hash", written))
    for requirement in map(Requirement, wanted):
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier
    assert "://" not in written

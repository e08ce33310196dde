"""GET /downloads over 100,000 downloads, in turns with the same request over 1,000."""

import random
from collections import defaultdict
from contextlib import ExitStack
from urllib.parse import urlencode

from tests.bench.table.archive import STATES, Names, fill
from tests.bench.table.calling import milliseconds, to_api
from tests.bench.table.figures import Figure, p95
from tests.rig.deployment import Deployment

MANY, FEW, ACTIVE = 100_000, 1000, 20
WARM_UP, ROUNDS = 5, 100


def measure():
    chance, names = random.Random(1), Names(1)
    states = chance.choices(list(STATES), list(STATES.values()), k=MANY - ACTIVE)
    states += ["downloading"] * ACTIVE
    rows = [(chance.randbytes(20).hex(), names.release(), state) for state in states]
    samples = defaultdict(lambda: {MANY: [], FEW: []})
    with ExitStack() as exits:
        sides = {}
        for count in (MANY, FEW):
            deployment = exits.enter_context(Deployment())
            fill(deployment.database_url, rows[-count:])
            sides[count] = to_api(deployment.web().url)
        for number in range(WARM_UP + ROUNDS):
            seed = chance.random()
            for count, api in sides.items():
                for kind, query in _queries(random.Random(seed), names, rows[-count:]).items():
                    took = milliseconds(api.call, f"/downloads?{urlencode(query)}")
                    if number >= WARM_UP:
                        samples[kind][count].append(took)

    def figure(work, kinds, **target):
        tails = (p95([s for kind in kinds for s in samples[kind][n]]) for n in (MANY, FEW))
        return Figure(work, "ms", *tails, **target)

    lists, searches = ([k for k in samples if k[0] == wanted] for wanted in ("list", "search"))
    return [
        figure("List at 100,000 downloads (at 1,000), p95", lists, at_most=3),
        figure("Search at 100,000 downloads (at 1,000), p95", searches, at_most=3),
        *(figure(f"  {kind[1]}", [kind]) for kind in searches),
    ]


def _queries(chance, names, rows):
    id, name, _ = chance.choice(rows)
    return {
        ("list", "the first page"): {},
        ("list", "a later page"): {"cursor": chance.randint(100, len(rows))},
        ("list", "a group"): {"group": chance.choice(["active", "done", "problem", "closed"])},
        ("list", "a state"): {"state": chance.choice([*STATES, "review"])},
        ("search", "a common word"): {"q": chance.choice([*names.latin[:20], "1080p"])},
        ("search", "a rare word"): {"q": chance.choice(names.latin)},
        ("search", "a Cyrillic word"): {"q": chance.choice(names.cyrillic[:1000]).upper()},
        ("search", "a title's first words"): {"q": " ".join(name.split(".")[:2])},
        ("search", "a whole hash"): {"q": id},
        ("search", "the start of a hash"): {"q": id[:8]},
        ("search", "a word's first two letters"): {"q": name[:2]},
        ("search", "a word that nothing has"): {"q": chance.choice(names.latin) + "xq"},
        ("search", "a word within a group"): {"q": name.split(".")[0], "group": "problem"},
    }

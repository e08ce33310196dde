"""What Redis holds, kept by the model's clock: `Live` and `Queue`, in memory."""


class LiveModel:
    def __init__(self, world):
        self._world = world
        self.wipe()

    def wipe(self):
        self._clocks, self._hurried, self._rests = {}, {}, {}

    def progress(self, ids):
        return {}

    def show(self, torrents, *, seconds):
        self._world.network_call()

    def beat(self):
        self._world.network_call()

    def clocks(self, ids):
        self._world.network_call()
        return {id: self._clocks[id] for id in ids if id in self._clocks}

    def keep_clocks(self, clocks):
        self._world.network_call()
        self._clocks |= clocks

    def hurry(self, ids, seconds):
        self._world.network_call()
        self._hurried |= dict.fromkeys(ids, self._world.now + seconds)

    def hurried(self):
        return [id for id, until in self._hurried.items() if until > self._world.now]

    def is_due(self, job):
        return self._rests.get(job, 0) <= self._world.now

    def due(self, job, seconds):
        if due := self.is_due(job):
            self._rests[job] = self._world.now + seconds
        return due

    def rest(self, job, seconds):
        if job == "reconcile":  # the others rest by the wall clock, which no seed decides
            self.due(job, seconds)

    def make_due(self, job):
        self._rests.pop(job, None)


class QueueModel:
    def __init__(self, world):
        self._world = world
        self.wipe()

    def wipe(self):
        self.waiting = []
        self.markers = set()  # of what is queued or running

    def send(self, actor, download_id=None):
        self.send_all([(actor, download_id)])

    def send_all(self, work):
        self._world.network_call()
        for message in sorted(work, key=str):  # Postgres promises no order
            if message not in self.markers:
                self.markers.add(message)
                self.waiting.append(message)

    def is_pending(self, actor, download_id=None):
        self._world.network_call()
        return (actor, download_id) in self.markers

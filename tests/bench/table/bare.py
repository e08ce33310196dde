"""The floor for a submission: one INSERT and one XADD, with no auth, parsing, pool or thread.

python -m tests.bench.table.bare PORT DATABASE_URL REDIS_URL
"""

import sys

import psycopg
import redis
import uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route


def main(port, database_url, redis_url):
    database = psycopg.connect(database_url, autocommit=True)
    database.execute("CREATE TABLE bare (id bigserial PRIMARY KEY, source text)")
    streams = redis.Redis.from_url(redis_url)

    async def submit(request):
        source = (await request.json())["source"]
        insert = "INSERT INTO bare (source) VALUES (%s) RETURNING id"
        (id,) = database.execute(insert, [source]).fetchone()
        streams.xadd("bare", {"id": id})
        return JSONResponse({"id": id}, 202)

    app = Starlette(routes=[Route("/api/v1/downloads", submit, methods=["POST"])])
    uvicorn.run(app, port=int(port), access_log=False)


if __name__ == "__main__":
    main(*sys.argv[1:])

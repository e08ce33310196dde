web: python -m api
worker: python -m pipeline.actors
bot: python -m bot

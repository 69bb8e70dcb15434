"""Lets one test drive either client."""

import inspect


class Blocking:
    """Runs each method of either client to its end."""

    def __init__(self, client, runner):
        self.client = client
        self.runner = runner

    def __getattr__(self, name):
        return lambda *args, **kwargs: self.runner.run(finish(getattr(self.client, name)(*args, **kwargs)))


async def finish(result):
    if inspect.isasyncgen(result):
        return [item async for item in result]
    if inspect.isgenerator(result):
        return list(result)
    return await result if inspect.isawaitable(result) else result

"""Works on several threads, and collects in order."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Lock
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 4


def in_turns(items: Iterable[Item], work: Callable[[int, Item], Result], collect: Callable[[Result], None]) -> None:
    """Raises the error of the first item that has one.

    Unlike with `Executor.map`, one thread fetches an item, works on it and collects it. That keeps a large item in one
    core's cache, and holds no more items in memory than there are threads.
    """
    numbered, fetching, turns = enumerate(items), Lock(), list[Future[None]]()

    def take_turns() -> None:
        while True:
            turn = Future[None]()
            try:
                with fetching:
                    turns.append(turn)
                    fetched = next(numbered, None)
                if not fetched:
                    return turn.set_result(None)
                number, item = fetched
                result = work(number, item)
                if number:
                    turns[number - 1].result()
                collect(result)
            except BaseException as error:  # which stops every later turn too
                return turn.set_exception(error)
            turn.set_result(None)

    threads = min(os.cpu_count() or 1, _MOST_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        for _ in range(threads):
            pool.submit(take_turns)
    for turn in turns:
        turn.result()

"""Makes the seed fix the random numbers that a user's function draws for itself."""

import random
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from inspect import getclosurevars, isfunction
from threading import Lock

import numpy as np

from bounds.sampling.bandits.compiling import kernel

_SHARED = Lock()  # Python's generators serve every thread. Numba has its own for each.


@contextmanager
def seeded(
    functions: Iterable[Callable[..., object]], source: np.random.Generator
) -> Iterator[None]:
    """Seed the global generators and those that the functions name, and restore them after."""
    _seed_numba(*source.integers(2**32, size=2))
    generators: list[object] = [random, np.random]
    for function in filter(isfunction, functions):
        named = getclosurevars(function)
        generators += [*named.nonlocals.values(), *named.globals.values()]
    with _SHARED, ExitStack() as stack:
        for each in generators:
            seed = int(source.integers(2**32))
            if each is random or type(each) is random.Random:
                stack.callback(each.setstate, each.getstate())
                each.seed(seed)
            elif each is np.random or isinstance(each, np.random.RandomState):
                stack.callback(each.set_state, each.get_state())
                each.seed(seed)
            elif isinstance(each, np.random.Generator):
                stack.callback(setattr, each.bit_generator, "state", each.bit_generator.state)
                each.bit_generator.state = type(each.bit_generator)(seed).state
        yield


@kernel
def _seed_numba(first: int, second: int) -> None:
    random.seed(first)
    np.random.seed(second)

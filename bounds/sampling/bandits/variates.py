"""Random variates for compiled code.

The generator is SplitMix64. Each function takes its state and returns the new state with the
variate, so that the state stays in a register.
"""

import math
from typing import Any, TypeAlias

import numpy as np

from bounds.sampling.bandits.compiling import Floats, helper, inlined, likely

State: TypeAlias = Any  # An unsigned 64-bit integer.
u64: Any = np.uint64  # An unsigned index spares Numba its check for a negative one.

GOLDEN = u64(0x9E3779B97F4A7C15)
LAYERS = 512
TAIL = 3.8520461503683912  # Where the base layer of a ziggurat with that many layers ends.


def _ziggurat() -> tuple[Floats, Floats]:
    """The half-width and the floor of each layer of equal area under exp(-x^2/2)."""
    floors = np.zeros(LAYERS + 1)
    floors[1], floors[-1] = math.exp(-(TAIL**2) / 2), 1
    area = TAIL * floors[1] + math.sqrt(math.pi / 2) * math.erfc(TAIL / math.sqrt(2))
    for layer in range(1, LAYERS - 1):
        floors[layer + 1] = floors[layer] + area / math.sqrt(-2 * math.log(floors[layer]))
    return np.append(area / np.diff(floors), 0.0), floors


WIDTHS, FLOORS = _ziggurat()
SCALED_WIDTHS = WIDTHS * 2.0**-63
STIRLING_ERRORS = np.array(
    [math.lgamma(z) - (z - 0.5) * math.log(z) + z - math.log(math.tau) / 2 for z in range(1, 33)]
)


@inlined
def _high_bits(state: State) -> tuple[State, Any]:
    """A word before the last step of mixing, which only stirs the low bits."""
    state += GOLDEN
    mixed = (state ^ state >> u64(30)) * u64(0xBF58476D1CE4E5B9)
    return state, (mixed ^ mixed >> u64(27)) * u64(0x94D049BB133111EB)


@inlined
def word(state: State) -> tuple[State, Any]:
    state, bits = _high_bits(state)
    return state, bits ^ bits >> u64(31)


@inlined
def stream(parent: State, number: int) -> State:
    """A state of its own for each number."""
    return word(parent + u64(number) * GOLDEN)[1]


@inlined
def uniform(state: State) -> tuple[State, Any]:
    """On [0, 1)."""
    state, bits = _high_bits(state)
    return state, np.int64(bits >> u64(11)) * 2.0**-53


@inlined
def toss(state: State, probability: float) -> tuple[State, Any]:
    state, bits = _high_bits(state)
    return state, float(np.int64(bits >> u64(11))) < probability * 2.0**53


@inlined
def exponential(state: State) -> tuple[State, float]:
    state, u = uniform(state)
    return state, -math.log(1 - u)


@inlined
def normal(state: State) -> tuple[State, float]:
    """Marsaglia and Tsang's ziggurat."""
    state, bits = word(state)
    layer = bits & u64(LAYERS - 1)
    x = np.int64(bits) * SCALED_WIDTHS[layer]
    if likely(abs(x) < WIDTHS[layer + u64(1)]):
        return state, x
    return _normal_at_the_edge(state, layer, x)


@helper
def _normal_at_the_edge(state: State, layer: Any, x: float) -> tuple[State, float]:
    while True:
        state, u = uniform(state)
        if layer > 0:
            height = FLOORS[layer] + u * (FLOORS[layer + u64(1)] - FLOORS[layer])
            if height < math.exp(-x * x / 2):
                return state, x
            state, bits = word(state)
            layer = bits & u64(LAYERS - 1)
            x = np.int64(bits) * SCALED_WIDTHS[layer]
            if abs(x) < WIDTHS[layer + u64(1)]:
                return state, x
        else:
            far = math.sqrt(TAIL * TAIL - 2 * math.log(1 - u))
            state, u = uniform(state)
            if u * far < TAIL:
                return state, math.copysign(far, x)


@helper
def _log_factorial_ratio(top: float, bottom: float) -> float:
    """log(top!/bottom!), without the cancellation of two large log-gammas."""
    change = top - bottom
    leading = (bottom + 0.5) * math.log1p(change / (bottom + 1)) + change * (math.log(top + 1) - 1)
    return leading + stirling_error(top + 1) - stirling_error(bottom + 1)


@inlined
def stirling_error(z: float) -> float:
    """log(z!) less log(sqrt(2*pi*z)*(z/e)^z), for an integer z."""
    if z <= len(STIRLING_ERRORS):
        return float(STIRLING_ERRORS[int(z) - 1])
    square = 1 / (z * z)
    return (1 / 12 - (1 / 360 - square / 1260) * square) / z


@helper
def binomial(state: State, trials: float, probability: float) -> tuple[State, float]:
    """By inversion if the rarer outcome is rare, and else by Hörmann's transformed rejection."""
    p = probability if probability < 0.5 else 1 - probability
    odds = p / (1 - p)
    if trials * p < 10:
        state, u = uniform(state)
        count, mass = 0.0, math.exp(trials * math.log1p(-p))
        while u >= mass > 0:
            u -= mass
            mass *= odds * (trials - count) / (count + 1)
            count += 1
    else:
        deviation, mode = math.sqrt(trials * p * (1 - p)), np.floor((trials + 1) * p)
        b = 1.15 + 2.53 * deviation
        a = -0.0873 + 0.0248 * b + 0.01 * p
        while True:
            state, u = uniform(state)
            state, v = uniform(state)
            inset = 0.5 - abs(u - 0.5)
            count = np.floor((2 * a / inset + b) * (u - 0.5) + trials * p + 0.5)
            if not 0 <= count <= trials:
                continue
            if inset >= 0.07 and v <= 0.92 - 4.2 / b:
                break
            height = v * (2.83 + 5.1 / b) * deviation / (a / (inset * inset) + b)
            against = _log_factorial_ratio(count, mode)
            against += _log_factorial_ratio(trials - count, trials - mode)
            if math.log(height) <= (count - mode) * math.log(odds) - against:
                break
    return state, count if probability < 0.5 else trials - count


@inlined
def _ones(bits: Any) -> Any:
    """The number of bits that are set. LLVM makes this one instruction."""
    bits -= bits >> u64(1) & u64(0x5555555555555555)
    bits = (bits & u64(0x3333333333333333)) + (bits >> u64(2) & u64(0x3333333333333333))
    bits = bits + (bits >> u64(4)) & u64(0x0F0F0F0F0F0F0F0F)
    return np.int64(bits * u64(0x0101010101010101) >> u64(56))


@inlined
def first_half(state: State, length: int, marked: int) -> int:
    """How many of `marked` places among an even `length` are in the first half: hypergeometric."""
    rare = marked if 2 * marked < length else length - marked
    count = _few_in_half(state, length, rare) if rare < 1024 else _many_in_half(state, length, rare)
    return count if rare == marked else length // 2 - count


@inlined
def _few_in_half(state: State, length: int, marked: int) -> int:
    """Toss a coin for each marked place, and accept by the ways to fill the other places."""
    while True:
        state, bits = word(state)
        count = _ones(bits & (u64(1) << u64(marked & 63)) - u64(1))
        for _ in range(marked >> 6):
            state, bits = word(state)
            count += _ones(bits)
        state, u = uniform(state)
        others = length - marked
        # With d = |count - marked/2|, the probability to accept is at least 1 - 2*d^2/others.
        excess = abs(2 * count - marked)
        if 2 * others * (1 - u) > excess * excess:
            return int(count)
        probability = 1.0
        for filled in range((others + 1) >> 1, (others + excess) >> 1):
            probability *= (others - filled) / (filled + 1)
        if u < probability:
            return int(count)


@helper
def _many_in_half(state: State, length: int, marked: int) -> int:
    """Round a normal variate that is a little too wide, and accept by the ratio of the masses."""
    a, b = marked / 2, (length - marked) / 2
    variance = 0.5 / (
        1 / (a + 1) + 1 / (b + 1)
    )  # The mass falls at least as fast as this normal's.
    extra = math.sqrt(variance) / 2
    while True:
        state, z = normal(state)
        count = np.floor(a + z * math.sqrt(variance + extra) + 0.5)
        state, slack = exponential(state)
        slack += z * z / 2 - 1 / (8 * extra)
        shift = count - a
        if abs(shift) < a / 2 and slack > shift * shift * (
            1 / (a - abs(shift)) + 1 / (b - abs(shift))
        ):
            return int(count)
        if abs(shift) <= a and slack > (
            _log_factorial_ratio(a + shift, a)
            + _log_factorial_ratio(a - shift, a)
            + _log_factorial_ratio(b + shift, b)
            + _log_factorial_ratio(b - shift, b)
        ):
            return int(count)

"""A root of a smooth function, without the time that `scipy.optimize` takes to import."""

import math
from collections.abc import Callable


def find_root(f: Callable[[float], float], low: float, high: float, tolerance: float) -> float:
    """By Ridders's method. If f has one sign at both ends, the end where it is nearer to 0."""
    f_low, f_high = f(low), f(high)
    if f_low * f_high >= 0:
        return low if abs(f_low) <= abs(f_high) else high
    root = math.inf
    for _ in range(100):
        middle = (low + high) / 2
        f_middle = f(middle)
        shift = math.copysign(1, f_low) * f_middle / math.sqrt(f_middle**2 - f_low * f_high)
        previous, root = root, middle + (middle - low) * shift
        f_root = f(root)
        if not f_root or abs(root - previous) <= tolerance:
            break
        if f_middle * f_root < 0:
            low, f_low, high, f_high = middle, f_middle, root, f_root
        elif f_low * f_root < 0:
            high, f_high = root, f_root
        else:
            low, f_low = root, f_root
    return root

"""From the caller's arrays to the library's columns. No other module looks inside an array."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from . import _library
from .errors import InputError

Array: TypeAlias = "np.ndarray[Any, np.dtype[Any]]"

TYPES = {
    np.dtype(np.float32): _library.FLOAT32,
    np.dtype(np.float64): _library.FLOAT64,
    np.dtype(np.uint8): _library.UINT8,
    np.dtype(np.int32): _library.INT32,
    np.dtype(np.int64): _library.INT64,
}

DLPACK_CPU = 1


def is_array(value: object) -> bool:
    """Whether the value is an array or a tensor of any library, with at least one axis."""
    has_protocol = any(hasattr(value, name) for name in ("__array__", "__dlpack__", "__array_interface__"))
    if has_protocol:
        return getattr(value, "shape", None) != ()
    return isinstance(value, memoryview) or type(value).__module__ == "array"


def _to_host(tensor: Any) -> Any:
    """A copy in the host's memory of an array that lives on a GPU. PyTorch calls that cpu(), and CuPy get()."""
    if hasattr(tensor, "cpu"):
        return tensor.cpu()
    return tensor.get() if hasattr(tensor, "get") else tensor


def _view(value: Any) -> Array:
    """The value as an array of numpy, in the same memory where that can be."""
    if type(value).__name__ == "MaskedArray" and np.any(value.mask):  # Numpy imports numpy.ma only on demand.
        value = value.filled("") if value.dtype.kind in "SUO" else value.astype(np.float64).filled(np.nan)
    if hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray):
        value = value.detach() if hasattr(value, "detach") else value
        if value.__dlpack_device__()[0] != DLPACK_CPU:
            value = _to_host(value)
        if "bfloat" in str(getattr(value, "dtype", "")) and hasattr(value, "float"):  # numpy has no such type
            value = value.float()
        if not hasattr(value, "__array__"):
            return np.from_dlpack(value)
    if str(getattr(value, "dtype", "")) == "category" and not isinstance(value, np.ndarray):
        return np.asarray(value.astype(str))
    if hasattr(value, "isna") and str(getattr(value, "dtype", "")).startswith("string"):  # pandas has its own None.
        return value.to_numpy(dtype=object, na_value=None)
    return np.asarray(value)


def _encode(array: Array) -> Array:
    try:
        return array.astype("S")
    except UnicodeEncodeError:
        return np.char.encode(array, "utf-8")


def _from_objects(array: Array) -> Array:
    """Python's objects as text if any is text, and otherwise as numbers. None is a missing value."""
    items = array.ravel().tolist()
    if not any(isinstance(item, str | bytes) for item in items):
        return array.astype(np.float64)
    words = [
        item if isinstance(item, bytes) else b"" if item is None or item != item else str(item).encode()
        for item in items
    ]
    return np.array(words, "S").reshape(array.shape)


def _convert(array: Array) -> Array:
    kind = array.dtype.kind
    if array.dtype in TYPES or kind in "Sb":
        return array
    if kind == "U":
        return _encode(array)
    if kind in "OT":
        return _from_objects(array)
    if kind in "iu" and np.can_cast(array.dtype, np.int64):
        return array.astype(np.int64)
    if kind in "cMm" or array.dtype.names:
        raise TypeError(f"its type is {array.dtype}")
    return array.astype(np.float32 if array.dtype.itemsize <= 4 else np.float64)


def take(value: object, name: str, copy: bool) -> Array:
    """Any array as one of booleans or of a type that the library reads. With `copy`, it has its own memory."""
    try:
        given = _view(value)
        array = _convert(given)
    except (TypeError, ValueError, RuntimeError, BufferError, OverflowError) as error:
        raise InputError(f"{name} must be an array of numbers or text: {error}") from None
    # A view has its own shape and type, which the caller cannot change afterwards.
    return array.copy() if copy and array is given else array.view()


def _count_text(count: int | None) -> str:
    return "n" if count is None else str(count)


def check_shape(array: Array, name: str, count: int | None, *widths: int) -> None:
    """The array must have `count` rows, or any number for None, and one of `widths` columns, or none."""
    if (array.ndim != 2 or array.shape[1] not in widths) if widths else array.ndim != 1:
        wanted = " or ".join(f"({_count_text(count)}, {width})" for width in widths) or f"({_count_text(count)},)"
        is_turned = array.ndim == 2 and array.shape[0] in widths and count in (None, array.shape[1])
        advice = "; transpose it" if is_turned else ""
        raise InputError(f"{name} must have the shape {wanted}, not {array.shape}{advice}")
    if count is not None and len(array) != count:
        raise InputError(f"{name} has {len(array)} {'rows' if widths else 'values'}, and needs {count}")


def is_text(array: Array) -> bool:
    return array.dtype.kind == "S"


def check_numbers(array: Array, name: str) -> None:
    if is_text(array):
        raise InputError(f"{name} must hold numbers, not text")


def refuse_first(array: Array, name: str, wrong: Array, reason: str) -> None:
    """Raises an error about the first value at which `wrong` is true, if there is one."""
    if wrong.any():
        place = np.unravel_index(wrong.argmax(), wrong.shape)
        raise InputError(f"{name}[{', '.join(map(str, place))}] is {array[place]}, and {reason}")


def check_finite(array: Array, name: str) -> None:
    if array.dtype.kind == "f":
        with np.errstate(all="ignore"):
            is_sound = np.isfinite(np.einsum(array, range(array.ndim), []))  # the quickest way to sum it
        if not is_sound:
            refuse_first(array, name, ~np.isfinite(array), "must be finite")


def check_lengths(array: Array, name: str) -> None:
    """The values must be finite, and none negative."""
    check_numbers(array, name)
    if array.dtype.kind == "f":  # Read as unsigned, just those floats lie below infinity, so one pass settles both.
        bits = f"u{array.itemsize}"
        if array.view(bits).max(initial=0) < np.array(np.inf, array.dtype).view(bits):
            return
    check_finite(array, name)
    refuse_first(array, name, array < 0, "cannot be negative")


def split(array: Array, names: tuple[str, ...] | list[str]) -> dict[str, Array]:
    """The first columns of a table, by name, without a copy."""
    return {name: array[:, index] for index, name in enumerate(names)}


def colors(array: Array, name: str, count: int) -> dict[str, Array]:
    """The columns of colours. Whole numbers are sRGB from 0 to 255, and fractions run from 0 to 1."""
    if is_text(array):
        raise InputError(f"{name} takes one colour, or an n x 3 array of numbers; give categories to color_by")
    if array.ndim == 1:
        raise InputError(f"{name} takes one colour, or an n x 3 array; give one value for each particle to color_by")
    check_shape(array, name, count, 3, 4)
    white = 1 if array.dtype.kind in "fb" else 255
    least, most = (array.min(), array.max()) if array.dtype != np.uint8 and count else (0, 0)
    if white == 255 and most == 1:
        raise InputError(f"{name} holds only 0 and 1, and as whole numbers colours run to 255; give it as floats")
    if not 0 <= least <= most <= white:
        advice = "; as whole numbers, colours run to 255" if white == 1 else ""
        refuse_first(array, name, ~((array >= 0) & (array <= white)), f"must be from 0 to {white}{advice}")
    if array.shape[1] == 4:
        refuse_first(array, name, (array != white) & (np.arange(4) == 3), "a layer has only one opacity")
    array = array.astype(np.float32) if array.dtype.kind == "b" else array
    return split(array if white == 1 else array.astype(np.uint8, copy=False), ("red", "green", "blue"))


def mask(array: Array, name: str, count: int) -> Array:
    """A selection as a column. Like an index of numpy, it is given as booleans or as row numbers."""
    if array.dtype.kind == "b":
        check_shape(array, name, count)
        return array
    if array.size and array.dtype.kind not in "iu":
        raise InputError(f"{name} must be an expression, an array of booleans, or an array of row numbers")
    check_shape(array, name, None)
    if len(array) == count > 2 and array.min() >= 0 and array.max() <= 1:
        raise InputError(f"{name} holds only 0 and 1, which could be a mask or row numbers; give a mask as booleans")
    rows = array.astype(np.int64)
    refuse_first(rows, name, (rows < -count) | (rows >= count), f"there are {count} rows")
    chosen = np.zeros(count, bool)
    chosen[rows] = True
    return chosen


def categories(array: Array) -> Array:
    """Booleans as two words, so that they get a legend in place of a colour bar. Any other array stays."""
    return np.where(array, b"True", b"False") if array.dtype.kind == "b" else array


def describe(columns: Mapping[str, Array], scene: _library.Handle) -> tuple[ctypes.Array[_library.Column], int]:
    """The columns as the library takes them, and their count. They are lent, so `scene` keeps them alive."""
    table = (_library.Column * len(columns))()
    for column, (name, array) in zip(table, columns.items(), strict=True):
        array = array.view(np.uint8) if array.dtype.kind == "b" else array
        # The library cannot step backwards or stand still, and the stride of text is also its length.
        if array.strides[0] <= 0 or not array.flags.aligned or (is_text(array) and array.strides[0] != array.itemsize):
            array = array.copy()
        column.name = _library.encode(name, "a column's name")
        column.values = array.ctypes.data
        column.type = _library.TEXT if is_text(array) else TYPES[array.dtype]
        column.stride = array.itemsize if is_text(array) else array.strides[0]
        scene.keeps.append(array)
    return table, len(table)

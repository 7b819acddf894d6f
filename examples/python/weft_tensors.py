"""Weft's fields as tensors in Python, and the reverse, through JPype and DLPack. Copy this file.

Python passes a DLPack tensor in a capsule, and Weft as an address; this converts between them.
"""

from __future__ import annotations

import ctypes

import jpype

_UNUSED = b"dltensor_versioned"
_USED = b"used_dltensor_versioned"
_CPU = (1, 0)


def _api(name: str, result: type | None, *parameters: type) -> ctypes._CFuncPtr:
    return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))


_new = _api("PyCapsule_New", ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
_pointer = _api("PyCapsule_GetPointer", ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
_rename = _api("PyCapsule_SetName", ctypes.c_int, ctypes.py_object, ctypes.c_char_p)
_is_named = _api("PyCapsule_IsValid", ctypes.c_int, ctypes.py_object, ctypes.c_char_p)


class Tensor:
    """A field for numpy.from_dlpack, torch.from_dlpack and their kin."""

    def __init__(self, field: jpype.JObject) -> None:
        self._field = field
        self._capsules: list[object] = []

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CPU

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        if max_version is None or max_version[0] < 1:
            raise BufferError("Weft needs a consumer of DLPack 1, such as NumPy 2.1 or PyTorch 2.9")
        if copy or dl_device not in (None, _CPU):
            raise BufferError("Weft lends a field where it is: copy the tensor afterwards")
        capsule = _new(int(jpype.JClass("dev.weft.io.DLPack").export(self._field)), _UNUSED, None)
        self._capsules.append(capsule)
        return capsule

    def __del__(self) -> None:
        # A capsule's own destructor may run during an exception, which ctypes cannot do. So a
        # tensor that no consumer took is deleted here.
        for capsule in self._capsules:
            if _is_named(capsule, _UNUSED):
                tensor = _take(capsule)
                deleter = ctypes.c_void_p.from_address(tensor + 16).value
                ctypes.CFUNCTYPE(None, ctypes.c_void_p)(deleter)(tensor)


def _take(capsule: object) -> int:
    address = _pointer(capsule, _UNUSED)
    _rename(capsule, _USED)
    return address


def wrap(
    device: jpype.JObject, tensor: object, element: type, arena: jpype.JObject | None = None
) -> jpype.JObject:
    """A field over a tensor, which stays alive while the field is reachable or the arena open."""
    arena = arena or jpype.JClass("java.lang.foreign.Arena").ofAuto()
    address = _take(tensor.__dlpack__(max_version=(1, 0), copy=False))
    return jpype.JClass("dev.weft.io.DLPack").wrap(device, address, element, arena)

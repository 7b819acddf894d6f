"""DLPack between Weft, NumPy and PyTorch in one process. Run it through ./weft run."""

import gc
import importlib.util
import re
import subprocess
import sys
import tempfile
import time
import unittest
import weakref
from pathlib import Path

import jpype
import numpy as np

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
sys.path.append(str(ROOT / "examples/python"))
from weft_tensors import Tensor, wrap  # noqa: E402

java = jpype.JClass
needs_torch = unittest.skipUnless(importlib.util.find_spec("torch"), "PyTorch is not installed")


def setUpModule() -> None:
    classes = unittest.enterModuleContext(tempfile.TemporaryDirectory())
    subprocess.run(["javac", "-d", classes, HERE / "Kernels.java"], check=True)
    jpype.addClassPath(classes)
    jpype.startJVM("--enable-native-access=ALL-UNNAMED")


class TensorsTest(unittest.TestCase):
    def setUp(self) -> None:
        self.device = java("dev.weft.Device").open("cpu")
        self.addCleanup(self.device.close)
        self.kernels = java("Kernels")
        self.float = java("java.lang.Float")
        self.vec3 = java("dev.weft.math.Vec3")
        self.numbered = 10 * np.arange(5)[:, None] + np.arange(7)

    def test_numpy_and_a_field_see_each_others_writes(self) -> None:
        field = self.device.field(self.float, 5, 7)
        array = np.from_dlpack(Tensor(field))
        array += 100
        self.kernels.number(field)
        np.testing.assert_array_equal(array, self.numbered + 100)
        field.close()
        self.device.close()
        np.testing.assert_array_equal(array, self.numbered + 100)

    def test_every_type_goes_there_and_back_at_one_address(self) -> None:
        for name, dtype, axes in [
            ("java.lang.Boolean", np.bool_, ()),
            ("java.lang.Byte", np.int8, ()),
            ("java.lang.Short", np.int16, ()),
            ("java.lang.Integer", np.int32, ()),
            ("java.lang.Long", np.int64, ()),
            ("java.lang.Float", np.float32, ()),
            ("java.lang.Double", np.float64, ()),
            ("dev.weft.math.IVec2", np.int32, (2,)),
            ("dev.weft.math.DMat3", np.float64, (3, 3)),
        ]:
            for shape in [(), (0, 2), (4, 1, 3)]:
                with self.subTest(name, shape=shape):
                    array = np.random.default_rng(1).integers(-2, 3, shape + axes).astype(dtype)
                    field = wrap(self.device, array, java(name))
                    self.assertEqual(tuple(field.shape()), shape)
                    back = np.from_dlpack(Tensor(field))
                    np.testing.assert_array_equal(back, array, strict=True)
                    self.assertEqual(np.shares_memory(back, array), array.size > 0)

    def test_a_read_only_array_stays_so(self) -> None:
        array = np.ones((5, 7), np.float32)
        array.flags.writeable = False
        field = wrap(self.device, array, self.float)
        with self.assertRaisesRegex(java("java.lang.UnsupportedOperationException"), "read-only"):
            self.kernels.number(field)
        self.assertFalse(np.from_dlpack(Tensor(field)).flags.writeable)

    def test_an_array_lives_as_long_as_its_arena_or_its_field(self) -> None:
        for arena in java("java.lang.foreign.Arena").ofShared(), None:
            array = np.ones(3, np.float32)
            alive = weakref.ref(array)
            field = wrap(self.device, array, self.float, arena)
            del array
            gc.collect()
            self.assertIsNotNone(alive())
            field.close()
            del field
            if arena:
                arena.close()
            deadline = time.monotonic() + 20
            while alive() is not None and time.monotonic() < deadline:
                java("java.lang.System").gc()
                time.sleep(0.02)
            self.assertIsNone(alive())

    def test_what_does_not_fit_is_refused_and_released(self) -> None:
        for make, message in [
            (lambda: np.ones((4, 3)), "holds float64, but Vec3 needs float32"),
            (lambda: np.ones((4, 2), np.float32), "shape [4, 2], but one of Vec3 must end in [3]"),
            (lambda: np.ones((3, 4), np.float32).T, "strides [1, 4], so it is not row-major"),
        ]:
            array = make()
            references = sys.getrefcount(array)
            with self.assertRaisesRegex(
                java("java.lang.IllegalArgumentException"), re.escape(message)
            ):
                wrap(self.device, array, self.vec3)
            gc.collect()
            self.assertEqual(sys.getrefcount(array), references)

    @needs_torch
    def test_pytorch_and_numpy_meet_in_a_kernel(self) -> None:
        import torch

        a = torch.rand(1001, 3, generator=torch.Generator().manual_seed(1))[1:]
        b = np.random.default_rng(1).random((1000, 3), np.float32)
        field = self.device.field(self.vec3, 1000)
        result = torch.from_dlpack(Tensor(field))
        self.kernels.cross(wrap(self.device, a, self.vec3), wrap(self.device, b, self.vec3), field)
        torch.testing.assert_close(result, torch.linalg.cross(a, torch.from_numpy(b)))
        result.zero_()
        self.assertEqual(field.get(999).length(), 0)

    @needs_torch
    def test_a_kernel_writes_a_tensor_of_pytorchs(self) -> None:
        import torch

        tensor = torch.zeros(5, 7)
        field = wrap(self.device, tensor, self.float)
        self.kernels.number(field)
        np.testing.assert_array_equal(tensor, self.numbered)
        self.assertEqual(torch.from_dlpack(Tensor(field)).data_ptr(), tensor.data_ptr())

    def test_the_manuals_program_runs_and_exits_with_tensors_alive(self) -> None:
        page = (ROOT / "docs/recipes.md").read_text()
        program = re.search("```python\n(.*?)```", page, re.DOTALL)[1]
        done = subprocess.run(
            [sys.executable, "-c", program],
            cwd=ROOT / "examples/python",
            capture_output=True,
            text=True,
            timeout=120,
        )
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertEqual(done.stdout.splitlines(), re.findall("# prints (.*)", program))

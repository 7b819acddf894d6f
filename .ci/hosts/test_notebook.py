"""The notebook, run by JJava, gives the outputs that it ships with. Run it through ./weft run."""

import base64
import io
import unittest
from pathlib import Path

import nbformat
import numpy as np
from nbclient import NotebookClient
from PIL import Image

NOTEBOOK = Path(__file__).parents[2] / "examples/notebook/fractals.ipynb"


def shown(cell: nbformat.NotebookNode) -> tuple[str, list[np.ndarray]]:
    """A cell's text, which may come in any pieces, and the pixels of its pictures."""
    text, pictures = "", []
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        if "image/png" in data:
            pictures.append(np.asarray(Image.open(io.BytesIO(base64.b64decode(data["image/png"])))))
        else:
            text += output.get("text", data.get("text/plain", ""))
    return text, pictures


class NotebookTest(unittest.TestCase):
    def test_outputs_are_those_shipped(self) -> None:
        shipped = nbformat.read(NOTEBOOK, as_version=4)
        ran = NotebookClient(nbformat.read(NOTEBOOK, as_version=4), timeout=120).execute()
        self.assertTrue(any(shown(cell)[1] for cell in shipped.cells), "it ships no picture")
        for expected, actual in zip(shipped.cells, ran.cells):
            with self.subTest(expected.source):
                np.testing.assert_equal(shown(actual), shown(expected))

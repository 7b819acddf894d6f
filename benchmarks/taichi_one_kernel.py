"""The least program that runs a kernel, in Taichi. Its twin is OneKernel.java."""

from taichi_dialect import ti

ti.init(arch=ti.cpu, offline_cache=True)
squares = ti.field(ti.i32, 1000)


@ti.kernel
def fill():
    for i in squares:
        squares[i] = i * i


fill()
print(squares[999])

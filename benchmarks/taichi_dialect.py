"""Taichi or, given --quadrants, its fork of that name, which has the same interface."""

import os
import sys

# Without it, importing Taichi calls its makers' server. Quadrants has no such check.
os.environ["TI_SKIP_VERSION_CHECK"] = "ON"

if "--quadrants" in sys.argv:
    import quadrants as ti
else:
    import taichi as ti

ivec2, ivec3, ivec4 = ti.math.ivec2, ti.math.ivec3, ti.math.ivec4
vec2, vec3, vec4 = ti.math.vec2, ti.math.vec3, ti.math.vec4
mat2, mat3 = ti.math.mat2, ti.math.mat3

// Kotlin's operators for Weft's vectors. Copy this file, and add the types that you use.
// Fields need nothing: their get and set already give f[i, j].
import dev.weft.math.Mat3
import dev.weft.math.Vec2
import dev.weft.math.Vec3

operator fun Vec2.plus(v: Vec2): Vec2 = add(v)

operator fun Vec2.minus(v: Vec2): Vec2 = sub(v)

operator fun Vec2.times(s: Float): Vec2 = mul(s)

operator fun Float.times(v: Vec2): Vec2 = v.mul(this)

operator fun Vec2.unaryMinus(): Vec2 = neg()

operator fun Vec3.plus(v: Vec3): Vec3 = add(v)

operator fun Vec3.minus(v: Vec3): Vec3 = sub(v)

operator fun Vec3.times(s: Float): Vec3 = mul(s)

operator fun Float.times(v: Vec3): Vec3 = v.mul(this)

operator fun Vec3.unaryMinus(): Vec3 = neg()

operator fun Mat3.times(v: Vec3): Vec3 = mul(v)

operator fun Mat3.times(m: Mat3): Mat3 = mul(m)

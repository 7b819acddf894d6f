// Dust circles a star, and a grid records where its mass has been.
import dev.weft.Device
import dev.weft.Field
import dev.weft.math.Vec2
import kotlin.math.PI
import kotlin.math.cos
import kotlin.math.sin
import kotlin.math.sqrt

data class Grain(val place: Vec2, val velocity: Vec2, val mass: Float) {
    val energy: Float
        get() = mass * (velocity.lengthSquared() / 2 - 1 / place.length())
}

inline fun <reified T> Device.field(vararg shape: Int): Field<T> = field(T::class.java, *shape)

fun pull(place: Vec2): Vec2 = -place / (place.lengthSquared() * place.length())

fun main() {
    val grains = 10_000
    val side = 64
    val steps = 200
    val dt = 0.005f
    Device.open().use { device ->
        val dust = device.field<Grain>(grains)
        val trail = device.field<Float>(side, side)
        dust.forEach { i ->
            val angle = 2 * PI.toFloat() * i / grains
            val radius = 0.5f + 0.1f * (i % 5)
            val outwards = Vec2(cos(angle), sin(angle))
            dust[i] = Grain(radius * outwards, Vec2(-outwards.y, outwards.x) / sqrt(radius), 1f / grains)
        }
        val before = dust.sum { i -> dust[i].energy.toDouble() }

        repeat(steps) {
            dust.forEach { i ->
                val (place, velocity, mass) = dust[i]
                val halfway = place + dt / 2 * velocity
                val next = velocity + dt * pull(halfway)
                dust[i] = dust[i].copy(place = halfway + dt / 2 * next, velocity = next)
                val cell = ((halfway + Vec2.ONE) * (side / 2f)).floorToInt()
                trail[cell.x, cell.y] += mass / steps
            }
        }

        val after = dust.sum { i -> dust[i].energy.toDouble() }
        val mass = trail.sum { i, j -> trail[i, j].toDouble() }
        println(String.format(null, "energy %.3f, then %.3f; mass on the grid %.3f", before, after, mass))
    }
}

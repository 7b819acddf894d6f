import dev.weft.Axes
import dev.weft.Device
import dev.weft.io.Npy
import dev.weft.math.Mat3
import dev.weft.math.Vec2
import dev.weft.math.Vec3
import java.nio.file.Path
import kotlin.math.abs
import kotlin.math.pow
import kotlin.math.roundToInt
import kotlin.math.sign
import org.junit.jupiter.api.AfterEach
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Assertions.assertTrue
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.assertThrows
import org.junit.jupiter.api.io.TempDir
import org.junit.jupiter.params.ParameterizedClass
import org.junit.jupiter.params.provider.ValueSource

enum class Phase { SOLID, LIQUID }

@JvmInline value class Metres(val value: Double)

data class Body(val grain: Grain, val phase: Phase, val depth: Metres, val isFixed: Boolean, val id: Long = 7)

sealed interface Shape

data class Circle(val radius: Float) : Shape

data class Oblong(val width: Float, val height: Float) : Shape

fun grain(i: Int) = Grain(Vec2(i.toFloat(), 1f), Vec2(2f, -i.toFloat()), i / 4f)

fun body(i: Int) = Body(grain(i), Phase.entries[i % 2], Metres(i * 0.5), i % 3 == 0)

/** What Kotlin's compiler makes of ordinary code gives, in a kernel, what it gives on the host. */
@ParameterizedClass
@ValueSource(strings = ["jvm", "cpu"])
class KotlinTest(name: String) {
    private val device = Device.open(name)
    private val n = 37

    @AfterEach fun close() = device.close()

    private fun same(term: dev.weft.Kernel.Term1) {
        val results = device.field<Double>(n)
        results.forEach { i -> results[i] = term.at(i) }
        assertEquals(List(n, term::at), results.toList())
    }

    @Test
    fun dataClassesAreElements() {
        val bodies = device.field<Body>(n)
        bodies.forEach { i -> bodies[i] = body(i) }
        assertEquals(List(n, ::body), bodies.toList())
        bodies[3] = body(30)
        bodies.forEach { i -> bodies[i] = bodies[i].copy(id = i.toLong()) }
        assertEquals(body(30).copy(id = 3), bodies[3])
    }

    @Test
    fun dataClassesAreCapturedChosenAndAdded() {
        val given = grain(5)
        val total = device.root().pointer(Axes.I, 4).dense(Axes.I, 2).place(Grain::class.java)
        device.forEach(4) { i -> total.add(6, if (i < 3) given else grain(i)) }
        assertEquals(Grain(Vec2(18f, 4f), Vec2(8f, -18f), 4.5f), total[6])
    }

    @Test
    fun arraysAndListsOfDataClassesAreCaptured() {
        val grains = Array(5000, ::grain)
        val shapes = List<Shape>(5000) { if (it % 2 == 0) Circle(it / 2f) else Oblong(2f, it / 4f) }
        same { i ->
            when (val shape = shapes[i * 100 + i % 2]) {
                is Circle -> shape.radius
                is Oblong -> shape.width * shape.height
            } + grains[i * 99].mass.toDouble()
        }
        device.forEach(grains.size) { i -> grains[i] = grains[i].copy(mass = 2f) }
        assertEquals(grain(4321).copy(mass = 2f), grains[4321])
    }

    @Test
    fun filesHoldDataClasses(@TempDir folder: Path) {
        val bodies = device.field<Body>(n).apply { copyFrom(List(n, ::body)) }
        Npy.save(folder.resolve("bodies.npy"), bodies)
        assertEquals(bodies.toList(), Npy.load(device, folder.resolve("bodies.npy"), Body::class.java).toList())
    }

    data class Changing(var x: Float)

    data class Caching(val x: Float) {
        val square = x * x
    }

    @Test
    fun dataClassesThatAreNoValuesAreRefused() {
        assertEquals(
            "A field cannot hold KotlinTest\$Changing: its property x is a var; make it a val, and use copy",
            assertThrows<IllegalArgumentException> { device.field<Changing>(1) }.message,
        )
        assertEquals(
            "A field cannot hold KotlinTest\$Caching: its property square is stored outside its constructor; " +
                "give it a getter instead",
            assertThrows<IllegalArgumentException> { device.field<Caching>(1) }.message,
        )
    }

    @Test
    fun operatorsOnVectorsAndFields() {
        val turn = Mat3.rotationZ(0.5f)
        same { i -> (turn * turn * (2f * Vec3.ONE - Vec3.UNIT_X * i.toFloat()) / 3f)[1].toDouble() }
        val counts = device.field<Int>(2, 3)
        device.forEach(6000) { i -> counts[i % 2, i % 3] += 1 }
        assertEquals(List(6) { 1000 }, counts.toList())
    }

    @Test
    fun rangesAndTheStandardLibrary() {
        val weights = FloatArray(8) { it / 8f }
        same { i ->
            var sum = 0.0
            for (k in i downTo 0 step 3) sum += k
            for ((k, weight) in weights.withIndex()) sum += k * weight
            repeat(i) { sum += it.coerceIn(2, 9) }
            sum + weights.sumOf { it.toDouble() } + weights.max() + (i.takeIf { it in 3..<9 } ?: -1)
        }
        same { i -> abs(i - 9.5).pow(2).roundToInt() * sign(i - 3.0) + (i.toUInt() - 5u).toDouble() + i.mod(-4) }
        same { i -> (i to 2.0).let { (a, b) -> a * b } + maxOf(i, 4, 9) + DoubleArray(3) { it * 2.0 }[i % 3] }
    }

    @Test
    fun aCapturedVarIsReadAtEachLaunch() {
        var scale = 1.0
        repeat(3) {
            scale *= 3
            same { i -> i * scale }
        }
    }

    @Test
    fun requireThrowsWithItsMessage() {
        val thrown = assertThrows<IllegalArgumentException> { device.forEach(n) { i -> require(i != 5) { "not $i" } } }
        assertTrue(thrown.message!!.endsWith("not 5"), thrown.message)
    }
}

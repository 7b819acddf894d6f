import dev.weft.Device
import dev.weft.Kernel
import dev.weft.KernelCompileException
import dev.weft.math.Vec2
import kotlin.system.measureNanoTime
import org.junit.jupiter.api.AfterEach
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Assertions.assertTrue
import org.junit.jupiter.api.Assumptions.assumeTrue
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.assertThrows
import org.junit.jupiter.params.ParameterizedClass
import org.junit.jupiter.params.provider.ValueSource

/** Properties as members, data classes as values, and the lines of inline functions. */
@ParameterizedClass
@ValueSource(strings = ["jvm", "cpu"])
class MembersTest(name: String) {
    private val device = Device.open(name)
    private val n = 9
    private val bodies = device.field<Body>(n).apply { copyFrom(List(n, ::body)) }

    @AfterEach fun close() = device.close()

    @Test
    fun aPropertyNamesAMember() {
        assertEquals(List(n, ::grain), bodies.member(Body::grain).toList())
        assertEquals(List(n) { body(it).isFixed }, bodies.member(Body::isFixed).toList())
        assertEquals(List(n) { 7L }, bodies.member(Body::id).toList())
        assertEquals(List(n) { it.toFloat() }, bodies.member(Body::grain).member(Grain::place).member(Vec2::x).toList())
    }

    @Test
    fun aLambdaNamesAMember() {
        assertEquals(List(n) { it / 4f }, bodies.member { it.grain.mass }.toList())
        assertEquals(List(n) { it.toFloat() }, bodies.member { it.grain.place.x }.toList())
    }

    @Test
    fun aKernelTakesMembers() {
        bodies.forEach { i -> bodies.member(Body::id)[i] = bodies.member { it.grain.mass }[i].toLong() }
        assertEquals(List(n) { it / 4L }, bodies.toList().map(Body::id))
    }

    @Test
    fun aComputedPropertyIsNoMember() {
        val thrown = assertThrows<IllegalArgumentException> { bodies.member(Body::grain).member(Grain::energy) }
        assertTrue(thrown.message!!.contains("is not a record component"), thrown.message)
    }

    @Test
    fun serialReturnsADataClass() {
        assertEquals(body(4).copy(id = 1), device.serial(Kernel.Query { bodies[4].copy(id = 1) }))
    }

    @Test
    fun aLoopCarriesADataClass() {
        val start = grain(1)
        val sum = bodies.sum { i ->
            var at = start
            repeat(i) { at = at.copy(mass = at.mass + 1) }
            at.mass.toDouble()
        }
        assertEquals(38.25, sum)
    }

    @Test
    fun dataClassesCompareAndPrint() {
        val wanted = body(4)
        val array = Array(n, ::body)
        assertEquals(4.0, bodies.sum { i -> if (bodies[i] == wanted) i.toDouble() else 0.0 })
        assertEquals(4.0, bodies.sum { i -> if (array[i] == wanted) i.toDouble() else 0.0 })
        assertEquals("${grain(2)}", device.serial(Kernel.Query { "${bodies[2].grain}" }))
    }

    @Test
    fun capturedLambdas() {
        val scale = n / 3.0
        val scaled = { x: Int -> x * scale }
        val reference: (Int) -> Grain = ::grain
        assertEquals(117.0, bodies.sum { i -> scaled(i) + reference(i).mass })
    }

    @Test
    fun aChoiceOfPropertiesIsNeverGuessed() {
        val places = bodies.member(Body::grain)
        val thrown = assertThrows<IllegalArgumentException> { places.member(if (n > 0) Grain::place else Grain::velocity) }
        assertEquals("member needs an accessor, such as Sphere::radius", thrown.message)
    }

    @Test
    fun aFaultInAnInlineFunctionHasItsLineAndItsCall() {
        val thrown = assertThrows<IndexOutOfBoundsException> { bodies.forEach { i -> after(bodies, i) } }
        val call = lineAbove()
        assertTrue(thrown.message!!.endsWith(", at MembersTest.kt:$LINE_OF_AFTER"), thrown.message)
        assumeTrue(device.name() != "jvm", "the JVM's own traces have the compiler's numbers")
        assertEquals(listOf(LINE_OF_AFTER, call), thrown.stackTrace.take(2).map { it.lineNumber })
    }

    @Test
    fun aRefusalInKotlinsLibraryHasTheLineOfTheCall() {
        assumeTrue(device.name() != "jvm", "jvm refuses nothing")
        val thrown = assertThrows<KernelCompileException> { bodies.forEach { i -> measureNanoTime { bodies[i] } } }
        val call = lineAbove()
        assertTrue(thrown.message!!.startsWith("MembersTest.kt:$call: "), thrown.message)
    }

    @Test
    fun aFailedCheckForNullThrows() {
        val names = Array(n) { if (it == 5) null else grain(it) }
        assertThrows<NullPointerException> { bodies.sum { i -> names[i]!!.mass.toDouble() } }
    }
}

fun lineAbove() = Throwable().stackTrace[1].lineNumber - 1

private inline fun <reified T> after(field: dev.weft.Field<T>, i: Int): T = field[i + 1]
private val LINE_OF_AFTER = lineAbove()

package dev.weft.tests.layout;

import static dev.weft.math.Maths.randomLong;
import static java.nio.channels.Channels.newChannel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.Quant;
import dev.weft.RandomState;
import dev.weft.math.Mat3;
import dev.weft.math.Vec2;
import dev.weft.tests.OnEveryDevice;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;

/** What a library needs to save a simulation without disturbing it. */
class InspectionTest {
  @OnEveryDevice
  void nodesAndFieldsTellHowTheyWereDeclared(Device device) {
    Node blocks = device.root().hash(Axes.of(2, 0), 5, 7);
    Field<Float> field = blocks.dense(Axes.I, 2).place(Quant.half());
    assertThat(blocks.kind()).isEqualTo(Node.Kind.HASH);
    assertThat(blocks.axes()).isEqualTo(Axes.of(0, 2));
    assertThat(blocks.sizes()).containsExactly(7, 5);
    assertThat(field.parent().sizes()).containsExactly(2);
    assertThat(field.withOrigin(4, 4).withOrigin(0, 0).parent().parent()).isSameAs(blocks);
    assertThat(field.packing()).contains(new Quant.Floating(5, 10));
    assertThat(device.field(Float.class).packing()).isEmpty();
  }

  @OnEveryDevice
  void stepsAreTheStoredNumbersOfFixedPoint(Device device) {
    Field<Vec2> field = device.root().dense(Axes.I, 2).place(Quant.fixed(27, 1).each(Vec2.class));
    Field<Integer> y = field.steps(1);
    field.set(0, new Vec2(0.25f, -0.5f));
    y.forEach(i -> y.set(i, y.get(i) - 1));
    assertThat(y.toInts()).containsExactly(-(1 << 25) - 1, -1);
    assertThat(field.get(1)).isEqualTo(new Vec2(0, -0x1p-26f));
    assertThatThrownBy(() -> field.steps(2)).isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> device.field(Float.class).steps(0))
        .hasMessage("Only fixed point has steps, and not Float");
  }

  @OnEveryDevice
  void randomNumbersGoOnFromASavedStateAndIgnoreAnAside(Device device) {
    device.seed(9);
    long first = draw(device);
    RandomState state = device.randomState();
    long second = draw(device);
    device.seed(state);
    assertThatThrownBy(
            () ->
                device.aside(
                    () -> {
                      throw new IOException("drew " + draw(device));
                    }))
        .isInstanceOf(IOException.class);
    assertThat(draw(device)).isEqualTo(second).isNotEqualTo(first);
    assertThat(device.randomState()).isEqualTo(new RandomState(9, 2));
    assertThat(device.stats().launches()).isEqualTo(3);
  }

  @OnEveryDevice
  void onlyMemoryThatIsPlainStructsGoesStraightToAChannel(Device device) throws IOException {
    Field<Vec2> field = device.field(Vec2.class, 2);
    field.copyFrom(new float[] {1, 2, 3, 4});
    var written = new ByteArrayOutputStream();
    assertThat(field.member(Vec2::y).tryCopyTo(newChannel(written))).isFalse();
    assertThat(device.field(Mat3.class, 2).tryCopyTo(newChannel(written))).isFalse();
    assertThat(field.tryCopyTo(newChannel(written))).isTrue();

    var source = newChannel(new ByteArrayInputStream(written.toByteArray()));
    Field<Float> floats = device.field(Float.class, 2, 2);
    assertThat(device.field(Boolean.class, 16).tryCopyFrom(source)).isFalse();
    assertThat(floats.tryCopyFrom(source)).isTrue();
    assertThat(floats.toFloats()).containsExactly(1, 2, 3, 4);
    assertThatThrownBy(() -> floats.tryCopyFrom(source)).isInstanceOf(EOFException.class);
  }

  private static long draw(Device device) {
    return device.serial(() -> randomLong());
  }
}

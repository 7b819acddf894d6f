package dev.weft.internal.ir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.internal.storage.layout.Scalar;
import java.util.List;
import org.junit.jupiter.api.Test;

class BuilderTest {
  private final Builder b = new Builder();
  private final Value x = b.parameter(Type.I32);
  private final Value y = b.parameter(Type.I32);

  private String print(Value... results) {
    return Printer.print(Verifier.verify(DeadCode.remove(b.finish("f", List.of(results)))));
  }

  @Test
  void equalWorkIsDoneOnceWithItsConstantOutermost() {
    Value sum = b.add(b.mul(b.add(x, 1), 4), y);
    assertThat(b.add(b.mul(b.add(x, 1), 4), y)).isSameAs(sum);
    assertThat(print(sum))
        .isEqualTo(
            """
            f (%0: i32, %1: i32) {
              %2: i32 = mul %0, 4
              %3: i32 = add %2, %1
              %4: i32 = add %3, 4
              yield %4
            }
            """);
  }

  @Test
  void invariantWorkAndALeadingCheckLeaveALoopButALaterCheckStays() {
    Loop loop = b.loop();
    Value total = loop.carry(Value.i32(0));
    Value unused = loop.carry(Value.i32(0));
    b.effect(new Op.Check(0), b.less(x, y));
    b.effect(new Op.Report(1), total);
    b.effect(new Op.Check(2), b.nonZero(x));
    loop.next(total, b.add(total, b.mul(x, y)));
    loop.next(unused, b.add(unused, 1));
    loop.end(b.less(total, y));
    assertThat(print(loop.export(total)))
        .isEqualTo(
            """
            f (%0: i32, %1: i32) {
              %2: bool = less %0, %1
              Check[site=0] %2
              %3: bool = not_equal %0, 0
              %4: i32 = mul %0, %1
              %5: i32 = loop 0 (%6: i32) {
                Report[site=1] %6
                Check[site=2] %3
                %7: i32 = add %6, %4
                %8: bool = less %6, %1
                yield %8, %7, %6
              }
              yield %5
            }
            """);
  }

  @Test
  void aCheckIsDroppedOnlyWhereItIsKnownToPass() {
    b.when(b.less(x, y), () -> b.effect(new Op.Check(0), b.less(x, y)));
    b.effect(new Op.Check(1), b.less(x, y));
    b.effect(new Op.Check(2), b.less(x, y));
    assertThat(print()).contains("site=1").doesNotContain("site=0", "site=2");
  }

  @Test
  void aRolledBackCheckProvesNothing() {
    Builder.Mark mark = b.mark();
    b.effect(new Op.Check(0), b.less(x, y));
    mark.rollBack();
    b.effect(new Op.Check(1), b.less(x, y));
    assertThat(print()).contains("site=1").doesNotContain("site=0");
  }

  @Test
  void aBranchAroundLittleArithmeticBecomesASelect() {
    Value chosen =
        b.choose(b.less(x, y), () -> List.of(b.mul(x, 3)), () -> List.of(b.sub(x, y))).getFirst();
    assertThat(print(chosen)).contains("select").doesNotContain(" if ");
  }

  @Test
  void illTypedCodeCannotBeBuilt() {
    assertThatThrownBy(() -> b.add(x, b.cast(Scalar.F32, y)))
        .hasMessage("Ill-typed IR: ADD of [i32, f32]");
  }

  @Test
  void theVerifierFindsAValueThatEscapesItsRegion() {
    Loop loop = b.loop();
    Value inside = loop.carry(x);
    loop.end(Value.FALSE);
    assertThatThrownBy(() -> Verifier.verify(b.finish("f", List.of(inside))))
        .hasMessageContaining("invisible");
  }
}

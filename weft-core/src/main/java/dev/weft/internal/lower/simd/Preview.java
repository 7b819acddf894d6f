package dev.weft.internal.lower.simd;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Computes, ahead of a region, what its pure values will be for some values of its parameters. */
final class Preview {
  private final Rewriter copies;
  private final Set<Value> unknown = new HashSet<>();

  /** What is not asked for is dead code. */
  Preview(Builder b, Rewriter outside, Region region, List<Value> parameters) {
    copies = new Rewriter(b, outside);
    copies.bind(region.parameters(), parameters);
    region.forEachNested(
        each -> {
          if (each.op() instanceof Op.Pure
              && each.operands().stream().noneMatch(unknown::contains)) {
            var _ = copies.copy(each);
          } else {
            unknown.addAll(each.results());
            each.regions().forEach(nested -> unknown.addAll(nested.parameters()));
          }
        });
  }

  /** Null unless each depends only on the parameters and on values from outside. */
  @Nullable List<Value> of(List<Value> values) {
    return values.stream().anyMatch(unknown::contains) ? null : copies.get(values);
  }
}

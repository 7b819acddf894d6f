package dev.weft.solve;

import dev.weft.Field;
import dev.weft.math.DComplex;
import dev.weft.math.Index;
import java.io.Serializable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Complex numbers in a field, from index zero. */
record Signal<C>(Precision<C> precision, Field<C> field) {
  /** Null if the field holds neither {@code Complex} nor {@code DComplex}. */
  // The precision is the one for the field's class.
  @SuppressWarnings("unchecked")
  static <C> @Nullable Signal<C> of(Field<C> field) {
    return Stream.of(new Precision.Single(), new Precision.Twofold())
        .filter(each -> each.type() == field.type())
        .findFirst()
        .map(each -> new Signal<>((Precision<C>) each, field.withOrigin(new int[field.rank()])))
        .orElse(null);
  }

  DComplex get(Index at) {
    return precision.widen(field.get(at));
  }

  /** New zeros of the same type. */
  Signal<C> another(Holder holder, int... shape) {
    return new Signal<>(precision, holder.own(field.device().field(precision.type(), shape)));
  }

  /** What a cell is to become. It runs in a kernel. */
  interface Rule extends Serializable {
    DComplex at(Index index);
  }

  /** Sets every cell, active or not. */
  void update(Rule rule) {
    field
        .device()
        .range(field.shape())
        .forEachIndex(at -> field.set(at, precision.narrow(rule.at(at))));
  }
}

package dev.weft.tests.fuzz;

import java.util.ArrayList;
import java.util.List;

/**
 * The expressions that need nothing but operands.
 *
 * <p>A line lists the codes of the types that it makes, then templates apart by {@code ;}. In
 * those, {@code #} is a hole of the result's type, {@code @} is its box's name, and the other holes
 * are those of {@link Generator#expression}.
 */
final class Rules {
  record Rule(Feature feature, Type type, String template) {}

  static final List<Rule> ALL = all();

  private Rules() {}

  private static List<Rule> all() {
    List<Rule> rules = new ArrayList<>();
    operators(rules);
    functions(rules);
    objects(rules);
    library(rules);
    containers(rules);
    add(
        rules,
        Feature.FAULTS,
        """
        IL (# / #); (# % #); (# / ($l & 15)); (# % ($I & 31)); (# / $u); (# / 0)
        IL Math.floorDiv(#, $l % 9); Math.floorMod(#, #); Math.divideExact(#, #)
        IL Math.addExact(#, #); Math.subtractExact(#, #); Math.multiplyExact(#, #)
        IL Math.negateExact(#); Math.incrementExact(#); Math.absExact(#)
        I Math.toIntExact($L); $Q.a(); ((int) ($Z ? $X : null)); TABLE[$I % 9]; $W.get($I & 2)
        I ((Disc) $H).radius(); checked($I); Maths.randomInt($I); Color.values()[$I & 4].weight
        I $O.orElseThrow(); ((int) $U.charAt($I & 3)); Objects.checkIndex($I, 30); spares[$I & 3].use(1)
        I Objects.requireNonNull($Q).a(); ((int) List.of($I, 2).get($I & 2)); (new int[3])[$I & 3]
        F $Q.b(); $V.get($I & 3)
        """);
    return List.copyOf(rules);
  }

  private static void operators(List<Rule> rules) {
    add(
        rules,
        Feature.ARITHMETIC,
        """
        ILFD (# + #); (# + #); (# - #); (# * #); (-#); (# * # + #); (# + $I); ($S * #)
        IL (# & #); (# | #); (# ^ #); (~#); (# * $n); (# + $n)
        IL (# << $I); (# >> $I); (# >>> $I); (# << $s); (# >> $s); (# >>> $s); (# << $L)
        FD (# / #); (# / $n); ($I * # / 16); (# - $L)
        I $l; $l; ((int) $L); ((int) $F); ((int) $D); ($B + $C); ($S >>> $I); (-$C); ($B & 255)
        L ((long) $I); ((long) $l); ((long) $F); ((long) $D); ((long) $C); ($I & 0xffffffffL)
        F ((float) $I); ($l * 0.37f); ((float) $L); ((float) $D); ((float) $B)
        D ((double) $I); ($l * 0.1); ((double) $L); ((double) $F); ($F * $D)
        B ((byte) $I); ((byte) $L); ((byte) $F); ((byte) $C)
        S ((short) $I); ((short) $D); ((short) $B); ((short) $C)
        C ((char) $I); ((char) $F); ((char) $B); ((char) $L)
        Z ($Z && $Z); ($Z || $Z); ($Z && $Z || $Z); (($Z || $Z) && $Z); (!$Z)
        Z ($Z & $Z); ($Z | $Z); ($Z ^ $Z); ($Z == $Z)
        Z ($I $c $I); ($I $c $I); ($l $c $u); ($l $c $l); ($L $c $L); ($C $c $B); ($I $c $F)
        Z ($F $c $F); (!($F $c $F)); ($D $c $D); (!($D $c $D))
        Z (($I & 1) == 0); (($l & 4) != 0); ($l % 3 == 0); (($I & 7) $c $k); ($l % 11 $c $k)
        """);
    add(
        rules,
        Feature.DIVISION,
        """
        IL (# / $n); (# % $n); ($l / $n + #); ($l % $n + #); (# / (# | 1)); (# % (# | 1))
        IL (# / ($u | 1)); (# / ($Z ? -1 : 3)); (# % ($Z ? -1 : 3)); quotient(#, #)
        IL Math.floorDiv(#, # | 1); Math.floorMod(#, # | 1); Math.floorDiv(#, $n)
        IL Math.ceilDiv(#, # | 1); @.divideUnsigned(#, # | 1); @.remainderUnsigned(#, # | 1)
        I Math.floorMod($l, $n); Math.floorMod($L, $n); remainder($I, $I & 3)
        """);
    add(rules, Feature.FLOAT_REMAINDER, "FD (# % #); (# % $n)");
  }

  private static void functions(List<Rule> rules) {
    add(
        rules,
        Feature.MATH,
        """
        ILFD Math.abs(#); Math.min(#, #); Math.max(#, #); Maths.sign(#); Maths.clamp(#, -9, 50)
        FD Math.fma(#, #, #); Math.signum(#); Math.copySign(#, notNaN(#)); Math.clamp(#, -2, 7)
        FD Maths.floor(#); Maths.fract(#); Maths.trunc(#); Maths.roundEven(#); Maths.sqrt(#)
        FD Maths.mix(#, #, #); Maths.step(#, #); Maths.smoothstep(#, #, #)
        D Math.sqrt(#); Math.floor(#); Math.ceil(#); Math.rint(#)
        F ((float) Math.sqrt(#)); ((float) Math.floor(#)); ((float) Math.rint(#)); Maths.ceil(#)
        IL Math.addExact(# >> 1, # >> 1); Math.subtractExact(# >> 1, # >> 1); Math.absExact(# | 1)
        IL Math.multiplyExact(# >> 16, $S); Math.negateExact(# | 1); Math.decrementExact(# | 1)
        I Math.round($F); Math.clamp($L, -100, 1000); Math.toIntExact($L >> 32)
        I Float.compare($F, $F); Double.compare($D, $D)
        L Math.round($D); Math.multiplyHigh(#, #); Math.unsignedMultiplyHigh(#, #)
        FD Math.ulp(#); Math.nextUp(#); Math.nextDown(#); Math.scalb(#, $I % 200)
        D Math.toRadians(#); StrictMath.sqrt(#)
        I Math.getExponent($F); Math.getExponent($D); Math.ceilMod(#, $n); Math.powExact($I % 9, $k)
        L Math.multiplyFull($I, $I); Math.floorDivExact(# >> 1, $n)
        Z Float.isNaN($F); Float.isFinite($F); Double.isInfinite($D); Double.isNaN($D)
        """);
    add(
        rules,
        Feature.BIT_METHODS,
        """
        IL @.reverse(#); @.reverseBytes(#); @.highestOneBit(#); @.lowestOneBit(#)
        IL @.rotateLeft(#, $I); @.rotateRight(#, $s); @.compress(#, #); @.expand(#, #)
        I Integer.bitCount(#); Integer.numberOfLeadingZeros(#); Integer.numberOfTrailingZeros(#)
        I Long.bitCount($L); Long.numberOfLeadingZeros($L); Long.numberOfTrailingZeros($L)
        I Integer.signum(#); Long.signum($L); Integer.compare(#, #); Long.compare($L, $L)
        I Integer.compareUnsigned(#, #); Long.compareUnsigned($L, $L); Float.floatToIntBits($F)
        L Integer.toUnsignedLong($I); Double.doubleToLongBits($D)
        F Float.intBitsToFloat($I); Float.float16ToFloat($S)
        S Short.reverseBytes(#); Float.floatToFloat16(notNaN($F))
        I Byte.toUnsignedInt($B); Long.hashCode($L); Double.hashCode($D); Boolean.compare($Z, $Z)
        D Double.longBitsToDouble($L)
        """);
    add(
        rules,
        Feature.ELEMENTARY_FUNCTIONS,
        """
        F Maths.sin(#); Maths.cos(#); Maths.tan(#); Maths.exp(#); Maths.log(#); Maths.tanh(#)
        F Maths.pow(#, #); Maths.atan2(#, #); Maths.asin(#); Maths.exp2(#); Maths.inverseSqrt(#)
        F Maths.acos(#); Maths.atan(#); Maths.log2(#)
        I roughly(Math.sin($I % 99)); roughly(Math.cos($I % 99)); roughly(Math.tan($I % 99))
        I roughly(Math.exp($I % 7)); roughly(Math.log($I & 255)); roughly(Math.pow($I & 15, 1.7))
        I roughly(Math.atan2($I % 9, $I % 9)); roughly(Math.cbrt($I % 99)); roughly(Math.tanh($I % 5))
        I roughly(Math.hypot($I % 99, 3)); roughly(Math.log1p($I & 7)); roughly(Math.asin($I % 9 / 8.0))
        """);
    add(
        rules,
        Feature.RANDOM,
        """
        I Maths.randomInt(); Maths.randomInt(10); Maths.randomInt(($I & 63) + 1)
        L Maths.randomLong()
        F Maths.randomFloat(); Maths.randomGaussian()
        D Maths.randomDouble()
        Z (Maths.randomFloat() < 0.4f)
        """);
    add(
        rules,
        Feature.VECTORS,
        """
        V new Vec3($F, $F, $F); Maths.vec3($I, $l, $k); #.add(#); #.mul($F); #.cross(#); #.min(#)
        V #.normalize(); #.withY($F); #.zxy(); #.floor(); #.with($I & 1, $F)
        W new IVec2($I, $l); #.add(#); #.mul($I); #.floorDiv($n); #.max(#); #.shift($I & 1, $I)
        M new Mat2($F, $F, $F, $F); #.mul(#); #.transpose(); #.inverse(); #.add(#)
        M Mat2.diagonal($W.toFloat())
        F $V.x(); $V.dot($V); $V.length(); $V.get(($I & 1) + 1); $M.determinant(); $M.trace()
        I $W.x(); $W.get($I & 1); $W.dot($W); $V.floorToInt().z()
        """);
    add(rules, Feature.RECURSION, "I power($I, $k); branching($k, $I)\nF horner($F, $k + 1)");
    add(
        rules,
        Feature.DEEP_RECURSION,
        """
        I power($I, $I & 7); branching($I & 7, $I); ping($I & 7, $I); visit($I & 3, $T).count
        F horner($F, $l & 7)
        """);
  }

  private static void objects(List<Rule> rules) {
    add(
        rules,
        Feature.RECORDS,
        """
        P new Pair($I, $F); new Pair($l, $u); #.plus(#); #.withA($I); $N.pair()
        N new Nest($P, $I, $I, $Z, (byte) $I, 'x', Color.BLUE); #.withPair($P)
        N new Nest($P, $L, $D, $Z, $B, $C, $E)
        I $P.a(); $N.pair().a()
        F $P.b()
        L $N.wide()
        D $N.real()
        Z $N.flag()
        B $N.tiny()
        C $N.letter()
        E $N.color()
        """);
    add(rules, Feature.RECORD_EQUALS, "Z $P.equals($P); $N.equals($N); $H.equals($H)");
    add(
        rules,
        Feature.NULLS,
        """
        Q ($Z ? new Pair($I, $I) : null); ($Z ? null : $P); new Pair($l, 0.5f)
        P orElse($Q, #)
        I orElse($Q, new Pair(7, 0)).a()
        Z ($Q == null); ($Q != null); ($Q instanceof Pair); (($Z ? $E : null) == $E)
        """);
    add(
        rules,
        Feature.ENUMS,
        """
        E Color.of($I); Color.of($l); #.next()
        I $E.ordinal(); $E.weight; $E.apply($I); $E.compareTo($E)
        F $E.shade
        Z ($E == $E); ($E != $E)
        """);
    add(rules, Feature.ENUM_VALUES, "E Color.values()[$I & 3]");
    add(
        rules,
        Feature.PATTERNS,
        """
        H ((Shape) new Disc($I)); ((Shape) new Box($I, $I)); ((Shape) new Empty())
        H ((Shape) new Marked(new Pair($I, $I), Color.of($I))); Shape.of($I); Shape.of($l)
        I $H.area(); $H.twice()
        Z ($H instanceof Disc); ($H instanceof Marked)
        """);
    add(
        rules,
        Feature.BOXES,
        """
        X Integer.valueOf($I); ((Integer) $I); pick($Z, #, #)
        Y Float.valueOf($F); ((Float) (float) $I)
        I ((int) $X); ($X + $X); $Y.intValue(); $X.compareTo($X); ((int) pick($Z, #, #))
        L $X.longValue(); ((long) pick($Z, #, #))
        F ((float) $Y); ($Y * $X)
        D ((Number) $X).doubleValue(); ((double) pick($Z, #, #))
        Z $X.equals($X); ($X $c $I); ((boolean) pick($Z, #, #))
        """);
    add(
        rules,
        Feature.OBJECTS,
        """
        T new Tally($I, $F); new Tally($l, 0); #.bump($I); #.copy()
        I $T.count; $T.next(); ($T.count++); ($T.count += $I)
        F $T.total; ($T.total *= $F)
        P $T.last
        Z ($T == $T)
        """);
    add(rules, Feature.METHODS, "PNHVE pick($Z, #, #)\nI TABLE[$I & 7]; TABLE[$k]");
    add(
        rules,
        Feature.LAMBDAS,
        """
        G #.andThen(#); adder($I); shifted; ((IntUnaryOperator) $T::plus)
        I $G.applyAsInt($I); $G.applyAsInt($l); applyTwice($G, $I)
        """);
  }

  private static void library(List<Rule> rules) {
    add(
        rules,
        Feature.LIBRARY,
        """
        O Optional.of($I); Optional.ofNullable($Z ? null : (Integer) $I); #.filter(Tool::isOdd)
        O #.map(Tool::scramble); Optional.ofNullable($Q).map(Pair::a); #.or(Optional::empty)
        I ((int) $O.orElse($I)); OptionalInt.of($I).orElse(3); Objects.hash($I, $F, $P)
        I Objects.hashCode($Q); Objects.checkIndex($I & 7, 8); ((int) Arrays.asList($I, 2, $I).get($I & 1))
        I List.of($I, $I, 3).indexOf($I); Arrays.hashCode(new long[] {$I, $I}); total($I, $I, $I); total()
        I Comparator.comparingInt(Pair::a).thenComparingDouble(Pair::b).compare($P, $P)
        I Comparator.<Integer>reverseOrder().compare($I, $I); Character.getNumericValue($C)
        I Comparator.comparingInt(Pair::a).reversed().compare($P, $P)
        I Character.digit($I & 127, 16); Character.toLowerCase($I & 0x3ff)
        P Objects.requireNonNullElse($Q, #); List.of(#, #).getLast()
        C Character.toUpperCase(#); Character.toLowerCase((char) ($I & 255))
        Z $O.isPresent(); $O.equals($O); Objects.equals($Q, $Q); Objects.isNull($Q)
        Z List.of($I & 3, 1).contains($I & 3); Character.isLetter($C); Character.isDigit($I & 127)
        Z Character.isWhitespace($I & 63); Character.isUpperCase((char) ($I & 255))
        """);
    add(
        rules,
        Feature.STRINGS,
        """
        U WORDS[$I & 3]; word; $E.name()
        I $U.length(); $U.hashCode(); lastLetter($U)
        Z $U.equals($U); $U.isEmpty(); "up".equals($U)
        """);
    add(
        rules,
        Feature.CLASSES,
        """
        K tools[$I & 3]; toolList.get($I & 1); Tool.masking($I); ((Tool) new Lever($I).new Arm($I))
        K orElse(spares[$I & 3], #); ((Tool) new Pulley($I))
        I $K.use($I); $K.use($l); tools[$l & 3].use($I); levers[$I & 1].length; levers[$k & 1].use($I)
        Z ($K instanceof Lever); ($K.getClass() == Pulley.class); ($K == tools[1])
        Z (spares[$I & 3] == null); ($Z ? Lever.class : Tool.class).isInstance($K)
        """);
  }

  private static void containers(List<Rule> rules) {
    add(
        rules,
        Feature.STREAMS,
        """
        I IntStream.range($k, $I & 7).map(Tool::scramble).sum(); Arrays.stream(steps).skip($I & 7).reduce($I, Math::max)
        I IntStream.of($I, $I, $I).filter(Tool::isOdd).findFirst().orElse($I); IntStream.rangeClosed(0, $I & 3).flatMap(IntStream::of).max().getAsInt()
        L Arrays.stream(TABLE, 1, 1 + ($I & 3)).takeWhile(Tool::isOdd).count(); IntStream.iterate($I, Tool::scramble).limit($I & 3).asLongStream().sum()
        D DoubleStream.of($D, $D, $D).sum(); IntStream.range(0, $I & 3).average().orElse($D)
        Z Stream.of($P, $P).map(Pair::a).anyMatch(Tool::isOdd); toolList.stream().allMatch(Objects::nonNull)
        """);
    add(
        rules,
        Feature.COLLECTIONS,
        """
        I queued($I & 7, $I); IntStream.of($I, $I, $I).sorted().distinct().toArray()[0]; ((int) prices.getOrDefault($I & 7, $I))
        I (new int[($I & 3) + 1]).length; (new int[steps.length])[$I & 7]; String.valueOf($I).hashCode(); new Random($L).nextInt(99)
        Z prices.containsKey($I % 9); prices.keySet().contains($l)
        """);
    add(
        rules,
        Feature.MANY_OBJECTS,
        """
        I crowd.get($I & 31).use($I); crowd.get($l & 31).use(crowd.size()); chain.after($I & 7).marks[$I & 1]
        Z (crowd.get($I & 31) == crowd.get($l & 3)); (crowd.get($I & 31) instanceof Pulley); (chain.after($I & 3) == chain)
        P chain.after($l & 3).pair
        """);
    add(
        rules,
        Feature.BUFFERS,
        """
        I blob.getInt($I & 31); blob.asIntBuffer().get($l & 7); slab.getAtIndex(ValueLayout.JAVA_INT, $I & 7); sieve.nextSetBit($I & 127)
        I ByteBuffer.allocate(8).putLong(0, $L).getInt($I & 3)
        L blob.getLong(8 * ($I & 3)); slab.asSlice($k).get(ValueLayout.JAVA_LONG_UNALIGNED, $l & 15)
        B blob.get($I & 31); slab.get(ValueLayout.JAVA_BYTE, $I & 31)
        C blob.getChar(2 * ($l & 15))
        Z sieve.get($I & 255)
        """);
  }

  private static void add(List<Rule> rules, Feature feature, String table) {
    for (String line : table.lines().toList()) {
      int space = line.indexOf(' ');
      for (int n = 0; n < space; n++) {
        Type type = Type.of(line.charAt(n));
        for (String template : line.substring(space + 1).split("; ", -1)) {
          String text = template.replace("#", type.hole()).replace("@", type.boxed());
          rules.add(new Rule(feature, type, text));
        }
      }
    }
  }
}

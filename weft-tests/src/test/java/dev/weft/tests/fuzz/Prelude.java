package dev.weft.tests.fuzz;

import java.util.LinkedHashMap;
import java.util.Map;

/** Types and methods that programs share. A program gets a copy of those that it names. */
final class Prelude {
  /** Paragraphs, each a name and then what it stands for. Each names only earlier ones. */
  private static final String TEXT =
      """
      Color
      enum Color {
      RED(3, 0.25f), GREEN(-7, 1.5f), BLUE(100, -0f), GREY(0, 1e9f) {
      @Override int apply(int x) { return x ^ 85; }
      };
      final int weight;
      final float shade;
      Color(int weight, float shade) { this.weight = weight; this.shade = shade; }
      int apply(int x) { return x * weight; }
      Color next() { return of(ordinal() + 1); }
      static Color of(int x) {
      return switch (x & 3) { case 0 -> RED; case 1 -> GREEN; case 2 -> BLUE; default -> GREY; };
      }
      }

      again
      static int again(int x) {
      int y = x;
      for (int k = x & 3; k > 0; k--) y++;
      return y - (x & 3);
      }

      Pair
      record Pair(int a, float b) {
      Pair plus(Pair other) { return new Pair(a + other.a, b + other.b); }
      Pair withA(int x) { return new Pair(x, b); }
      int bits() { return a * 31 + Float.floatToIntBits(b); }
      }

      Nest
      record Nest(Pair pair, long wide, double real, boolean flag, byte tiny, char letter, \
      Color color) {
      static final Nest PLAIN = new Nest(new Pair(1, 2), 3, 4, true, (byte) -5, 'q', Color.GREEN);
      Nest withPair(Pair p) { return new Nest(p, wide + 1, real, !flag, tiny, letter, color); }
      long bits() {
      long small = tiny * 7 + letter * 11 + color.ordinal() * 13 + (flag ? 17 : 0);
      return pair.bits() + wide * 3 + Double.doubleToLongBits(real) * 5 + small;
      }
      }

      Shape|Disc|Box|Marked|Empty
      sealed interface Shape {
      int area();
      default int twice() { return 2 * area(); }
      default int bits() { return area() + 1; }
      static Shape of(int x) {
      if (x % 3 == 0) return new Disc(x);
      if (x % 5 == 1) return new Empty();
      return (x & 2) == 0 ? new Box(x, x * 0.5f) : new Marked(new Pair(x, 1), Color.of(x >> 2));
      }
      }
      record Disc(int radius) implements Shape { public int area() { return 3 * radius; } }
      record Box(int width, float height) implements Shape {
      public int area() { return width + Float.floatToIntBits(height); }
      }
      record Marked(Pair pair, Color color) implements Shape {
      public int area() { return pair.bits() + color.weight; }
      public int twice() { return -1; }
      }
      record Empty() implements Shape { public int area() { return 0; } }

      Strip
      record Strip(int tag, @Length(3) float[] weights, @Length(11) short[] marks) {
      static Strip of(int x) {
      short[] marks = new short[11];
      marks[x & 7] = (short) x;
      return new Strip(x, new float[] {x & 15, 0.5f, -x}, marks);
      }
      Strip turned() { return new Strip(tag + 1, new float[] {weights[2], weights[0], weights[1]}, marks); }
      int bits() { return tag + 3 * Arrays.hashCode(weights) + 5 * Arrays.hashCode(marks); }
      }

      Tally
      static final class Tally {
      int count;
      float total;
      Pair last = new Pair(0, 0);
      Tally(int count, float total) { this.count = count; this.total = total; }
      int next() { return (count = count * 1103515245 + 12345) >> 16; }
      int plus(int x) { return count += x; }
      Tally bump(int x) { if (x > count) total += x; else count -= x; return this; }
      Tally copy() { return new Tally(count, total); }
      int bits() { return count * 31 + Float.floatToIntBits(total) + 7 * last.bits(); }
      }

      Settings
      static final class Settings { int gain; float scale; Pair pair; static int level; }

      Tool|Lever|Pulley
      interface Tool {
      Tool PLAIN = new Lever(1);
      int use(int x);
      static boolean isOdd(int x) { return (x & 1) == 1; }
      static int scramble(int x) { return x * 37 % 23; }
      static Tool masking(int mask) { return new Tool() { public int use(int x) { return x & mask; } }; }
      }
      static class Lever implements Tool {
      final int length;
      Lever(int length) { this.length = length; }
      public int use(int x) { return x * length; }
      class Arm implements Tool {
      final int reach;
      Arm(int reach) { this.reach = reach; }
      public int use(int x) { return Lever.this.use(x) - reach; }
      }
      }
      static final class Pulley extends Lever {
      Pulley(int length) { super(length + 1); }
      @Override public int use(int x) { return super.use(x) >> 1; }
      }

      Closer
      interface Closer extends AutoCloseable { @Override void close(); }

      WORDS
      static final String[] WORDS = {"up", "Aa", "", "BB"};

      lastLetter
      static int lastLetter(String s) { return s.isEmpty() ? 0 : s.charAt(s.length() - 1); }

      total
      static int total(int... terms) { int t = 7; for (int term : terms) t = 3 * t + term; return t; }

      roughly
      /** Hides the last bits, in which Math's functions may differ. */
      static int roughly(double x) { return (int) (x * 1000 + 0.37); }

      STEPS
      static final int[] STEPS = {0, -1, 1, -2, 2, 0, 1, -1, 2};

      STAR
      static final int[][] STAR = \
      {{0, 0}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}, {-2, 2}, {2, -2}, {1, 1}, {-1, -1}};

      rowStarts
      static int[] rowStarts(int rows, int longest) {
      Random r = new Random(rows);
      int[] starts = new int[rows + 1];
      for (int n = 0; n < rows; n++) starts[n + 1] = starts[n] + r.nextInt(longest + 1);
      return starts;
      }

      listOf
      static <T> List<T> listOf(int seed, int size, Function<Random, T> value) {
      Random r = new Random(seed);
      List<T> list = new ArrayList<>();
      while (list.size() < size) list.add(value.apply(r));
      return list;
      }

      sowLists
      static <T> void sowLists(Field<T> lists, Function<Random, T> value) {
      Random r = new Random(lists.size(0));
      int[] at = new int[lists.rank()];
      for (int n = 0; n < 40; n++) {
      Arrays.setAll(at, axis -> lists.origin(axis) + r.nextInt(lists.size(axis)));
      lists.set(Index.of(at), value.apply(r));
      }
      }

      sortedRows
      static List<String> sortedRows(Field<Long> bag) {
      return bag.activeIndices().stream().map(at -> at.get(0) + ":" + bag.get(at)).sorted().toList();
      }

      Oops
      static final class Oops extends RuntimeException { Oops(String text) { super(text); } }

      checked
      static int checked(int x) { if (x % 7 == 3) throw new Oops("user value " + x); return x; }

      TABLE
      static final int[] TABLE = {3, -1, 4, 1, -5, 9, 2, 6};

      maybeBits
      static int maybeBits(Pair p) { return p == null ? -1 : p.bits(); }

      vecBits
      static int vecBits(Vec3 v) {
      return Float.floatToIntBits(v.x()) + 3 * Float.floatToIntBits(v.y()) \
      + 5 * Float.floatToIntBits(v.z());
      }

      matBits
      static int matBits(Mat2 m) {
      return vecBits(new Vec3(m.m00(), m.m01(), m.m10())) + 7 * Float.floatToIntBits(m.m11());
      }

      notNaN
      static float notNaN(float x) { return x != x ? 1 : x; }
      static double notNaN(double x) { return x != x ? 1 : x; }

      quotient
      static int quotient(int x, int y) { return y == 0 ? x : x / y; }
      static long quotient(long x, long y) { return y == 0 ? x : x / y; }

      remainder
      static int remainder(int x, int y) { return y != 0 && x % y != 0 ? x % y : -1; }

      pick
      static <T> T pick(boolean first, T x, T y) { return first ? x : y; }

      orElse
      static <T> T orElse(T x, T y) { if (x != null) return x; return y; }

      power
      static int power(int x, int n) { return n == 0 ? 1 : x * power(x, n - 1); }

      branching
      static int branching(int n, int x) {
      if (n < 2) return x + n;
      return (x & n) == 0 ? branching(n - 1, x + 1) : branching(n - 2, x * 3) - 1;
      }

      horner
      static float horner(float x, int n) { return n == 0 ? 0.5f : horner(x, n - 1) * x + n; }

      ping|pong
      static int ping(int n, int x) { return n <= 0 ? x : pong(n - 1, x * 3) + n; }
      static int pong(int n, int x) { return (x & 4) == 0 ? ping(n, x + 1) ^ x : ping(n / 2, x); }

      visit
      static Tally visit(int n, Tally t) {
        for (int k = 0; k < n; k++) visit(k, t.bump(n)).next();
        return t;
      }

      queued
      static int queued(int n, int x) {
        Deque<Pair> line = new ArrayDeque<>();
        Queue<Integer> least = new PriorityQueue<>();
        for (int k = 0; k < n; k++) line.push(new Pair(x = x * 37 % 101, k));
        while (!line.isEmpty()) least.add(line.pollLast().bits());
        while (least.size() > 1) x = 3 * x + least.poll();
        return x;
      }

      Link
      static final class Link {
        Link next = this;
        int[] marks;
        Pair pair;
        Link after(int steps) {
          Link at = this;
          for (int k = 0; k < steps; k++) at = at.next;
          return at;
        }
        static Link ring(int size) {
          Link[] all = new Link[size];
          Arrays.setAll(all, n -> new Link());
          for (int n = 0; n < size; n++) {
            all[n].next = all[(n + 1) % size];
            all[n].marks = new int[] {n, size};
            all[n].pair = new Pair(n, size);
          }
          return all[0];
        }
      }

      adder
      static IntUnaryOperator adder(int by) { return x -> x + by; }

      applyTwice
      static int applyTwice(IntUnaryOperator f, int x) { return f.applyAsInt(f.applyAsInt(x)); }

      anyInt
      static int anyInt(Random r, int edges) {
      int[] edge = {0, -1, 32, 255, 65536, Integer.MIN_VALUE, Integer.MAX_VALUE};
      if (r.nextInt(100) < edges) return edge[r.nextInt(edge.length)];
      return r.nextInt(8) == 0 ? r.nextInt() : r.nextInt(-20, 40);
      }

      anyLong
      static long anyLong(Random r, int edges) {
      return (long) anyInt(r, edges) << (r.nextBoolean() ? 0 : 32) | r.nextInt(2);
      }

      anyReal
      static double anyReal(Random r, int edges) {
      double[] edge = {0, -0d, 0.5, -2.5, 0x1p31, 3e38, 1e-42, 1e300, 0d / 0, 1d / 0, -1d / 0};
      return r.nextInt(100) < edges ? edge[r.nextInt(edge.length)] : r.nextDouble(-20, 40);
      }

      anyNest
      static Nest anyNest(Random r, int edges) {
      Pair pair = new Pair(anyInt(r, edges), (float) anyReal(r, edges));
      return new Nest(pair, anyLong(r, edges), anyReal(r, edges), r.nextBoolean(), \
      (byte) r.nextInt(), (char) r.nextInt(), Color.of(r.nextInt()));
      }

      sow
      /** Sets runs of cells, with gaps that are about this long between them. */
      static <T> void sow(Field<T> field, int seed, int gap, Function<Random, T> value) {
      Random r = new Random(seed);
      int cells = Arrays.stream(field.shape()).reduce(1, (x, y) -> x * y);
      for (int n = r.nextInt(Math.min(gap, cells - 1) + 1); n < cells; n++) {
      int[] at = new int[field.rank()];
      for (int axis = at.length - 1, rest = n; axis >= 0; rest /= field.size(axis--)) {
      at[axis] = field.origin(axis) + rest % field.size(axis);
      }
      field.set(Index.of(at), value.apply(r));
      if (r.nextInt(5) == 0) n += r.nextInt(2 * gap + 1);
      }
      }
      """;

  private Prelude() {}

  /** The declarations in order, by a regular expression for the names that each declares. */
  static Map<String, String> declarations() {
    Map<String, String> declarations = new LinkedHashMap<>();
    for (String paragraph : TEXT.split("\n\n", -1)) {
      int end = paragraph.indexOf('\n');
      declarations.put(paragraph.substring(0, end), paragraph.substring(end + 1));
    }
    return declarations;
  }
}

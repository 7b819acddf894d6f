package dev.weft.tests.fuzz;

/** Something that a program may use. Each seed picks its own set, so rare mixes occur. */
enum Feature {
  ARITHMETIC(100),
  LONGS(60),
  FLOATS(75),
  DOUBLES(50),
  NARROW_TYPES(45),
  DIVISION(60),
  FLOAT_REMAINDER(25),
  MATH(60),
  BIT_METHODS(45),
  ELEMENTARY_FUNCTIONS(25),
  VECTORS(30),
  RANDOM(25),
  SIDE_EFFECTS(50),

  BRANCHES(90),
  LOOPS(75),
  JUMPS(70),
  RETURNS(45),
  SWITCHES(50),
  METHODS(50),
  LAMBDAS(35),
  RECURSION(20),
  /** Recursion whose depth depends on data. */
  DEEP_RECURSION(20),
  CATCH(25),
  STREAMS(15),
  /** Collections that an iteration makes, and captured maps and sets. */
  COLLECTIONS(12),
  /** Long lists and linked structures of captured objects. */
  MANY_OBJECTS(15),
  /** Buffers, memory segments and bit sets. */
  BUFFERS(15),
  INNER_DOMAINS(15),
  FAULTS(17),

  RECORDS(55),
  RECORD_EQUALS(15),
  NULLS(30),
  ENUMS(40),
  ENUM_VALUES(30),
  PATTERNS(35),
  BOXES(30),
  OBJECTS(40),
  /** A mutable object or an array that a condition picks. */
  CHOSEN_OBJECTS(35),
  /** Assignment to a variable that holds a mutable object or an array, in loops too. */
  REASSIGNED_OBJECTS(35),
  LOCAL_ARRAYS(45),
  /** {@code finally}, and {@code try} with resources. */
  FINALLY(25),
  /** Faults that leave a {@code try}. */
  UNWINDING(80),
  /**
   * Inner, local and anonymous classes, varargs, and references that vary among captured objects.
   */
  CLASSES(25),
  /** The helpers of {@code java.util} and {@code Character}. */
  LIBRARY(30),
  STRINGS(20),
  PRINTING(12),
  /** Nests of counted loops whose indices are affine. */
  NESTS(40),
  /** The whole launch is a loop inside {@code serial}. */
  SERIAL(7),
  /** A loop inside a kernel that activates cells of its own domain. */
  GROWING_LOOPS(70),
  /** The launch is a {@code forEachGroup}. */
  GROUPS(28),
  LONG_LAUNCHES(6),

  TREES(55),
  SPARSE(65),
  ORIGINS(45),
  VIEWS(45),
  /** Regions and slices. */
  PARTS(35),
  BACKGROUNDS(35),
  /** Fields of records that hold arrays. */
  ROW_FIELDS(15),
  /** Fields in which an iteration finds its own cell at an index that is data. */
  PERMUTED_FIELDS(30),
  CHOSEN_FIELDS(25),
  ATOMICS(55),
  ACTIVITY(40),
  PACKED(30),
  WRAPPED(12),
  /** Fields in {@code dynamic} nodes, and slots that a counter hands out. */
  LIST_FIELDS(20),
  /** Plain updates, such as {@code h[k]++}, of places that iterations share. */
  UPDATES(45),
  CAPTURED_ARRAYS(50),
  ARRAYS_OF_ARRAYS(70),
  CAPTURED_LISTS(40),
  /** A list that is a view of an array which the kernel writes. */
  LIST_VIEWS(60),
  CAPTURED_OBJECTS(30),
  DEVICE_CONSTANTS(20),
  REDUCTIONS(25);

  /** Its share of programs, in percent, before each seed's own leaning to few or many features. */
  final int percent;

  Feature(int percent) {
    this.percent = percent;
  }
}

package dev.weft.internal.front.capture;

import dev.weft.internal.ir.Abi;
import dev.weft.internal.runtime.model.HostDevice;
import dev.weft.internal.runtime.model.Launch;
import dev.weft.internal.storage.layout.Boxes;
import dev.weft.internal.storage.layout.Records;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.ConcurrentModificationException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads the captured state of a first launch for the lifter, and records how. Objects are known by
 * their <em>slot</em>, and numbers by their argument word. Asking twice gives the same answer.
 */
public final class Captures {
  private final Binding binding;
  private final List<Step> steps = new ArrayList<>();
  private final Map<Integer, ToLongFunction<Binding>> keys = new HashMap<>();
  private final Map<List<Object>, Integer> known = new HashMap<>();
  private final IdentityHashMap<Object, Integer> constants = new IdentityHashMap<>();
  private final Map<Integer, CapturedArray> arrays = new LinkedHashMap<>();
  private final List<Integer> identified = new ArrayList<>();
  private final Set<Class<?>> prepared = new HashSet<>();
  private final CapturedDomains domains = new CapturedDomains(this);
  private final CapturedMemory memory = new CapturedMemory(this);
  private final Changes changes = new Changes();
  private final ListViews views = new ListViews(changes);
  private int slots = 2;
  private int words = Abi.CAPTURED;

  public Captures(HostDevice device, Launch launch) {
    binding = new Binding(device, new Object[] {launch.kernel(), launch.domain()}, words);
    if (launch.kernel() instanceof Enum<?> constant) {
      steps.add(b -> b.objects[Binding.KERNEL] == constant);
      keyLastStep(b -> b.object(Binding.KERNEL).hashCode());
    }
  }

  /**
   * The plan of all that has been read.
   *
   * @param check throws if a launch that fits must not run. It is given the arguments, among which
   *     each array is a number that only the same array has.
   */
  public LaunchPlan plan(@Nullable Consumer<long[]> check) {
    @Nullable Object[] template = new Object[slots];
    constants.forEach((object, slot) -> template[slot] = object);
    Step linking = memory.link(List.copyOf(arrays.values()));
    if (linking != null) {
      steps.add(linking);
    }
    return new LaunchPlan(
        steps, keys, binding, template, words, List.copyOf(arrays.values()), check);
  }

  public Changes changes() {
    return changes;
  }

  public CapturedMemory memory() {
    return memory;
  }

  public CapturedDomains domains() {
    return domains;
  }

  /** What a slot holds in this launch. */
  public @Nullable Object sample(int slot) {
    return binding.objects[slot];
  }

  /** What an argument word holds in this launch. */
  public long sampleWord(int argument) {
    return binding.words[argument];
  }

  Binding binding() {
    return binding;
  }

  void record(Step step) {
    if (!step.apply(binding)) {
      throw new HostFailure(
          new ConcurrentModificationException(
              "What a kernel captured changed while it was compiled"));
    }
    steps.add(step);
  }

  /** Gives a hash of what the last step compares, by which a {@link KernelCache} finds kernels. */
  void keyLastStep(ToLongFunction<Binding> key) {
    keys.put(steps.size() - 1, key);
  }

  /** Runs what needs the launching thread, for its locks or for memory that is confined to it. */
  static <T> T onHost(Supplier<T> errand) {
    return LargeStack.onCaller(
        () -> {
          try {
            return errand.get();
          } catch (HostFailure e) {
            throw e;
          } catch (RuntimeException e) {
            throw new HostFailure(e);
          }
        });
  }

  /**
   * Runs a class's static initialiser, which may use the device, unless that has been done.
   *
   * @throws LinkageError if it fails
   */
  public void initialise(Class<?> type) {
    if (!prepared.contains(type)) {
      prepared.add(onHost(() -> Readers.initialise(type)));
    }
  }

  /** Finding out how an array is copied initialises the enums in it. */
  private void prepare(@Nullable Object sample) {
    if (sample instanceof Object[] && prepared.add(sample.getClass())) {
      var _ = onHost(() -> ArrayCopies.canCopy(sample.getClass()));
    }
  }

  /** Reserves consecutive argument words, and returns the first. */
  int newWords(int count) {
    words += count;
    binding.words = Arrays.copyOf(binding.words, words);
    return words - count;
  }

  int newSlot() {
    if (slots == binding.objects.length) {
      binding.objects = Arrays.copyOf(binding.objects, 2 * slots);
    }
    return slots++;
  }

  private int once(IntSupplier first, Object... key) {
    Integer result = known.get(List.of(key));
    if (result == null) {
      result = first.getAsInt();
      known.put(List.of(key), result);
    }
    return result;
  }

  /** The slot of an object that is the same in every launch. */
  public int constant(Object object) {
    Integer slot = constants.get(object);
    if (slot == null) {
      slot = newSlot();
      binding.objects[slot] = object;
      constants.put(object, slot);
      prepare(object);
    }
    return slot;
  }

  /** The value of a field that never changes, boxed. The owner of a static one is null. */
  public static @Nullable Object readNow(Field field, @Nullable Object owner) {
    return Readers.of(field).read(owner);
  }

  /** The slot of the object in a field of a slot's object, or in a static field. */
  public int reference(int owner, Field field) {
    return once(() -> fetch(owner, Readers.of(field)), isStatic(field) ? -1 : owner, field);
  }

  /** The argument that holds a primitive field of a slot's object, or a static one. */
  public int number(int owner, Field field) {
    return once(
        () -> {
          int argument = newWords(1);
          record(new Step.Bits(owner, Readers.of(field), argument));
          return argument;
        },
        isStatic(field) ? -1 : owner,
        field);
  }

  private static boolean isStatic(Field field) {
    return Modifier.isStatic(field.getModifiers());
  }

  /** The slot of the device that launches the kernel. */
  public int device() {
    return once(
        () -> {
          int slot = newSlot();
          record(
              b -> {
                b.objects[slot] = b.device;
                return true;
              });
          return slot;
        },
        "device");
  }

  /** The slot of something that each launch makes of a slot's object. The key says what. */
  public int derived(int owner, Object key, Function<Object, @Nullable Object> make) {
    return once(
        () -> onHost(() -> fetch(owner, object -> make.apply(Objects.requireNonNull(object)))),
        owner,
        key);
  }

  /** Some elements, in an array whose type is plain data if one such type covers them all. */
  public static Object[] arrayOf(Collection<?> elements) {
    return Readers.snapshot(elements, null);
  }

  /** As {@link #derived}, for an argument. */
  public int derivedWord(int owner, Object key, ToLongFunction<Object> make) {
    return once(() -> onHost(() -> word(b -> make.applyAsLong(b.object(owner)))), owner, key);
  }

  /** The argument that holds the value of a box. */
  public int unboxed(int box) {
    return once(() -> word(b -> Boxes.bits(b.object(box))), box, "unboxed");
  }

  /** Has each launch {@link Records#keep} the record in a slot, which the kernel stores. */
  public void keep(int slot) {
    Records records = Records.of(binding.object(slot).getClass());
    Step step =
        b -> {
          records.keep(b.object(slot));
          return true;
        };
    var _ = once(() -> onHost(() -> guard(step, _ -> 0)), slot, "keep");
  }

  /** The argument that holds an array's length. */
  public int length(int array) {
    return once(() -> word(b -> Array.getLength(b.object(array))), array, "length");
  }

  /** An array's length, which the kernel is now compiled for. */
  public int pinnedLength(int array) {
    return (int) pin(length(array));
  }

  /** The slot of an element, within the pinned length, of an array of objects. */
  public int element(int array, int index) {
    return once(
        () -> fetch(array, elements -> ((Object[]) Objects.requireNonNull(elements))[index]),
        array,
        index);
  }

  /**
   * The slot of an array of a list's elements.
   *
   * @param backing the class of an array that the kernel writes and the list may be a view of
   */
  public int snapshot(int list, @Nullable Class<?> backing) {
    Readers.Reader reader =
        elements -> Readers.snapshot((List<?>) Objects.requireNonNull(elements), backing);
    return once(
        () -> {
          int elements = onHost(() -> fetch(list, reader));
          views.note(binding, list, elements, backing == null ? -1 : viewStart(list));
          return elements;
        },
        list,
        "snapshot");
  }

  /** The argument that is one if a list can be asked whether it holds null, and otherwise zero. */
  public int looksForNull(int list) {
    return derivedWord(list, "null", object -> Readers.looksForNull((List<?>) object) ? 1 : 0);
  }

  /**
   * The slots that {@link #identity} has been asked about. The number {@code -1 - n} is the n-th.
   */
  public List<Integer> identified() {
    return Collections.unmodifiableList(identified);
  }

  /** The argument that says where a view's elements start in the array behind it. */
  public int viewStart(int list) {
    return once(() -> newWords(1), list, "start");
  }

  /**
   * Has each launch look for lists that are views of what the kernel writes. It must come after all
   * other reads, and returns a list that this launch was not lifted rightly for, if there is one.
   */
  public ListViews.@Nullable Alias linkViews() {
    if (views.isEmpty()) {
      return null;
    }
    ListViews.Alias alias = onHost(() -> views.unexpected(binding));
    if (changes.hasObjectArrays(binding)) {
      // The step must not hold on to this launch's objects.
      ListViews lists = views;
      steps.add(b -> lists.link(b) == null);
    }
    return alias;
  }

  /** The argument that holds the address of an array's copy. */
  public int copyOf(int array) {
    return arrays
        .computeIfAbsent(array, _ -> new CapturedArray(array, newWords(1), false))
        .argument();
  }

  /** The slot of the array that {@link #copyOf} gave an argument for. */
  public int arrayAt(int argument) {
    return arrays.values().stream()
        .filter(array -> array.argument() == argument)
        .findAny()
        .orElseThrow()
        .slot();
  }

  /** The arguments that {@link #copyOf} has given. */
  public Set<Integer> arrayArguments() {
    return arrays.values().stream().map(CapturedArray::argument).collect(Collectors.toSet());
  }

  /** Has an array's copy written back after each launch. */
  public void noteWritten(int array) {
    changes.noteArray(memory.owner(array));
    arrays.put(array, new CapturedArray(array, copyOf(array), true));
  }

  /** The argument that holds a number which is equal for two slots exactly if their objects are. */
  @SuppressWarnings("ReferenceEquality")
  public int identity(int slot) {
    return once(
        () -> {
          identified.add(slot);
          int[] earlier = identified.stream().mapToInt(Integer::intValue).toArray();
          return word(
              b -> {
                int first = 0;
                while (b.objects[earlier[first]] != b.objects[slot]) {
                  first++;
                }
                return -1L - first;
              });
        },
        slot,
        "identity");
  }

  /** An argument's value, which the kernel is now compiled for. */
  public long pin(int argument) {
    long value = binding.words[argument];
    var _ =
        once(() -> guard(b -> b.words[argument] == value, b -> b.words[argument]), argument, "pin");
    return value;
  }

  /** A string's value, which the kernel is now compiled for. */
  public String pinString(int slot) {
    String value = (String) binding.object(slot);
    var _ =
        once(
            () -> guard(b -> value.equals(b.objects[slot]), b -> b.object(slot).hashCode()),
            slot,
            "pin string");
    return value;
  }

  private int guard(Step step, ToLongFunction<Binding> key) {
    record(step);
    keyLastStep(key);
    return 0;
  }

  private int word(ToLongFunction<Binding> source) {
    int argument = newWords(1);
    record(
        b -> {
          b.words[argument] = source.applyAsLong(b);
          return true;
        });
    return argument;
  }

  /** Whether a kernel is compiled for this very object, and not only for its class. */
  public static boolean isKeyed(Object object) {
    return object instanceof Enum<?> || object instanceof Class<?>;
  }

  /** Reads a reference. The kernel is compiled for its class, or for it if {@link #isKeyed}. */
  private int fetch(int owner, Readers.Reader reader) {
    int slot = newSlot();
    Object sample = reader.read(binding.objects[owner]);
    binding.objects[slot] = sample;
    Class<?> type = sample == null ? null : sample.getClass();
    Object exactly = sample != null && isKeyed(sample) ? sample : null;
    prepare(sample);
    steps.add(new Step.Reference(owner, reader, slot, type, exactly));
    keyLastStep(
        b -> {
          Object value = b.objects[slot];
          return value == null ? 0 : (isKeyed(value) ? value : value.getClass()).hashCode();
        });
    return slot;
  }
}

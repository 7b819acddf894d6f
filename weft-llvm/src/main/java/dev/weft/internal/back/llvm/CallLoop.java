package dev.weft.internal.back.llvm;

/**
 * The native loop that makes a list of calls, so that short launches follow each other with no
 * return to Java: {@code long loop(long *first, long *end)}.
 *
 * <p>Each item is {@link #WORDS} words: the address of a word that holds a function, three
 * arguments, a count and a stride. A kernel is called that many times, with the stride added to its
 * last two arguments each time. With a count of zero, any C function is called once. With no
 * function, the second argument is stored at the first. The loop gives zero unless a kernel did
 * not.
 */
public final class CallLoop {
  public static final int WORDS = 6;

  /** LLVM's text, for {@link Jit#load(String, dev.weft.internal.pipeline.Dump)}. */
  public static final String TEXT =
      """
      define i64 @%s(ptr %%first, ptr %%end) nounwind {
      entry:
        br label %%next
      next:
        %%item = phi ptr [%%first, %%entry], [%%after, %%store], [%%after, %%passed]
        %%after = getelementptr i64, ptr %%item, i64 6
        %%done = icmp eq ptr %%item, %%end
        br i1 %%done, label %%finish, label %%read
      read:
        %%words = load [6 x i64], ptr %%item, align 8
        %%holder = extractvalue [6 x i64] %%words, 0
        %%a = extractvalue [6 x i64] %%words, 1
        %%b = extractvalue [6 x i64] %%words, 2
        %%c = extractvalue [6 x i64] %%words, 3
        %%count = extractvalue [6 x i64] %%words, 4
        %%stride = extractvalue [6 x i64] %%words, 5
        %%stores = icmp eq i64 %%holder, 0
        br i1 %%stores, label %%store, label %%call
      store:
        %%place = inttoptr i64 %%a to ptr
        store i64 %%b, ptr %%place, align 8
        br label %%next
      call:
        %%made = phi i64 [0, %%read], [%%more, %%passed]
        %%offset = mul i64 %%made, %%stride
        %%from = add i64 %%b, %%offset
        %%to = add i64 %%c, %%offset
        %%word = inttoptr i64 %%holder to ptr
        %%function = load ptr, ptr %%word, align 8
        %%result = call i64 %%function(i64 %%a, i64 %%from, i64 %%to)
        %%isKernel = icmp ne i64 %%count, 0
        %%hasMessage = icmp ne i64 %%result, 0
        %%failed = and i1 %%isKernel, %%hasMessage
        br i1 %%failed, label %%fail, label %%passed
      passed:
        %%more = add i64 %%made, 1
        %%again = icmp ult i64 %%more, %%count
        br i1 %%again, label %%call, label %%next
      fail:
        ret i64 %%result
      finish:
        ret i64 0
      }
      """
          .formatted(Module.KERNEL);

  private CallLoop() {}
}

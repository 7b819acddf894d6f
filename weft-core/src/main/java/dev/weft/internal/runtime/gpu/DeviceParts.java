package dev.weft.internal.runtime.gpu;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The parts of one GPU device that all the others use. */
record DeviceParts(
    Gpu gpu,
    ControlBuffer mailbox,
    Queue queue,
    Kernels kernels,
    Workspace staging,
    Workspace scratch,
    SumBuffer sums) {
  static DeviceParts of(Gpu gpu, boolean shares, @Nullable Path dumps) {
    var mailbox = new ControlBuffer(gpu);
    var queue = new Queue(mailbox);
    return new DeviceParts(
        gpu,
        mailbox,
        queue,
        new Kernels(gpu, mailbox, queue, shares, dumps),
        new Workspace(gpu, "captured arrays and wrapped memory"),
        new Workspace(gpu, "local arrays"),
        new SumBuffer(gpu));
  }

  Call call(Kernels.Loaded kernel, int serial) {
    return new Call(kernel, gpu, mailbox, serial);
  }
}

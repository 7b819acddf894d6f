package dev.weft.benchmarks;

import dev.weft.Device;
import dev.weft.Field;

/** The least program that runs a kernel. Its twin is {@code taichi_one_kernel.py}. */
public final class OneKernel {
  private OneKernel() {}

  public static void main(String[] args) {
    try (Device device = Device.open()) {
      Field<Integer> squares = device.field(Integer.class, 1000);
      squares.forEach(i -> squares.set(i, i * i));
      System.out.println(squares.get(999));
    }
  }
}

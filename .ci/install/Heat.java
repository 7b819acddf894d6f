package my.app;

import dev.weft.*;

public class Heat {
  public static void main(String[] args) {
    // KERNEL
  }
}

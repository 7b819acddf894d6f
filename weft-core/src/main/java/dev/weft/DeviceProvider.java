package dev.weft;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;

/** The service by which a back end offers its device to {@link Device#open(String)}. */
public interface DeviceProvider {
  String name();

  /**
   * Opens a new device.
   *
   * @throws IllegalArgumentException for an option that it does not have, or a bad value
   */
  Device open(Map<String, String> options);

  /** See {@link Processes#current}. */
  default Optional<Processes> processes() {
    return Optional.empty();
  }

  /** Opens the device that a name such as {@code cpu:threads=4} describes. */
  static Device find(String description) {
    int colon = description.indexOf(':');
    String name = colon < 0 ? description : description.substring(0, colon);
    List<String> present = new ArrayList<>();
    for (DeviceProvider provider :
        ServiceLoader.load(DeviceProvider.class, DeviceProvider.class.getClassLoader())) {
      if (provider.name().equals(name)) {
        return provider.open(colon < 0 ? Map.of() : options(description.substring(colon + 1)));
      }
      present.add(provider.name());
    }
    String remedy =
        switch (name) {
          case "cpu", "cuda" -> "add the dependency dev.weft:weft-llvm";
          case "vulkan", "opengl" -> "add the dependency dev.weft:weft-shader";
          case "mpi" -> "add the dependency dev.weft:weft-mpi";
          default -> "check the spelling";
        };
    throw new IllegalArgumentException(
        "There is no device \"" + name + "\": " + remedy + ". The devices here are " + present);
  }

  private static Map<String, String> options(String text) {
    Map<String, String> options = new LinkedHashMap<>();
    for (String option : text.split(",", -1)) {
      // As in cuda:1, a number by itself picks a card.
      String[] sides = (option.strip().matches("[0-9]+") ? "card=" + option : option).split("=", 2);
      if (sides.length != 2) {
        throw new IllegalArgumentException("Device option \"" + option + "\" is not NAME=VALUE");
      }
      options.put(sides[0].strip(), sides[1].strip());
    }
    return options;
  }
}

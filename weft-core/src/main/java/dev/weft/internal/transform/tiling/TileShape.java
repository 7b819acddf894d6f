package dev.weft.internal.transform.tiling;

/**
 * How some launches are cut along the two dimensions. Thicknesses are parts of the whole, so 1
 * leaves a slab in one step.
 */
record TileShape(int slabs, double thickness, int columns, double width) {
  static final TileShape WHOLE = new TileShape(1, 1, 1, 1);

  boolean cutsAcross() {
    return columns > 1 || width < 1;
  }
}

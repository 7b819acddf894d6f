// The path tracer's scene and frames.
#include "harness.h"
#include "pathtrace_ispc.h"

namespace {

using ispc::Box;
using ispc::Sphere;

std::vector<Sphere> make_spheres(int count) {
  float *centres = noise(3 * count, 1, 1, 8, -4);
  float *colours = noise(3 * count, 1, 2, 0.5f, 0.5f);
  float *radii = noise(count, 1, 3, 0.2f, 0.1f);
  std::vector<Sphere> spheres(count);
  for (int s = 0; s < count; s++) {
    std::copy_n(centres + 3 * s, 3, spheres[s].centre);
    std::copy_n(colours + 3 * s, 3, spheres[s].colour);
    spheres[s].radius = radii[s];
    spheres[s].material = s % 7 % 4;
  }
  return spheres;
}

Box bound(const std::vector<Sphere> &spheres, int first, int count) {
  Box box{{1e9, 1e9, 1e9}, {-1e9, -1e9, -1e9}, first, count};
  for (int s = first; s < first + count; s++) {
    for (int a = 0; a < 3; a++) {
      box.low[a] = std::min(box.low[a], spheres[s].centre[a] - spheres[s].radius);
      box.high[a] = std::max(box.high[a], spheres[s].centre[a] + spheres[s].radius);
    }
  }
  return box;
}

// Halves boxes along their longest axis, sorting the spheres, until each holds at most two.
std::vector<Box> make_hierarchy(std::vector<Sphere> &spheres) {
  std::vector<Box> boxes{bound(spheres, 0, spheres.size())};
  for (size_t k = 0; k < boxes.size(); k++) {
    Box box = boxes[k];
    if (box.count <= 2) {
      continue;
    }
    int axis = 0;
    for (int a = 1; a < 3; a++) {
      if (box.high[a] - box.low[a] > box.high[axis] - box.low[axis]) {
        axis = a;
      }
    }
    auto first = spheres.begin() + box.first;
    std::stable_sort(first, first + box.count, [=](const Sphere &p, const Sphere &q) {
      return p.centre[axis] < q.centre[axis];
    });
    boxes[k].first = boxes.size();
    boxes[k].count = 0;
    int half = box.count / 2;
    boxes.push_back(bound(spheres, box.first, half));
    boxes.push_back(bound(spheres, box.first + half, box.count - half));
  }
  return boxes;
}

}  // namespace

void pathtrace() {
  std::vector<Sphere> spheres = make_spheres(1000);
  std::vector<Box> boxes = make_hierarchy(spheres);
  int n = 256;
  int frame = 0;
  float *image = zeros<float>(3 * n * n);
  auto step = [&] {
    for_balanced(n / 4, [&](int i) {
      ispc::trace_four_rows(4 * i, n, frame, spheres.data(), boxes.data(), image);
    });
    frame++;
  };
  auto pixel = [&](int i) { return image[i]; };
  measure("pathtrace", 10, step, [&] { return weighted(3 * n * n, pixel); });
}

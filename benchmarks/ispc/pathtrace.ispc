// A path tracer over spheres in a bounding volume hierarchy.
#include "vectors.isph"

#define NEAR 1e-2f
#define FAR 1e9f
#define VEC3_OF(array) vec3(array[0], array[1], array[2])

enum Material { MATTE, METAL, GLASS, LAMP };

struct Sphere {
  float centre[3];
  float radius;
  float colour[3];
  int material;
};

// A leaf has `count` spheres from `first`. With a count of 0, `first` is the first of two boxes.
struct Box {
  float low[3];
  float high[3];
  int first;
  int count;
};

static inline unsigned int scramble(unsigned int h) {
  h *= 0x9E3779B1u;
  h = (h ^ h >> 15) * 0x85EBCA6Bu;
  h = (h ^ h >> 13) * 0xC2B2AE35u;
  return h ^ h >> 16;
}

// The next random number from 0 to 1.
static inline float draw(unsigned int &seed) {
  float fraction = (int)(scramble(seed) >> 8) * (1.f / 16777216);
  seed += 1;
  return fraction;
}

static inline float distance_to_sphere(Vec3 centre, float radius, Vec3 origin, Vec3 ray) {
  Vec3 offset = centre - origin;
  float middle = dot3(offset, ray);
  Vec3 aside = offset - ray * middle;
  float square = radius * radius - dot3(aside, aside);
  float half_chord = sqrt(square);
  float t = middle - half_chord > NEAR ? middle - half_chord : middle + half_chord;
  return (square >= 0) & (t > NEAR) ? t : FAR;
}

static inline bool enters_box(Vec3 low, Vec3 high, Vec3 origin, Vec3 inverse, float best) {
  Vec3 a = (low - origin) * inverse;
  Vec3 b = (high - origin) * inverse;
  float enter = max(max(min(a.x, b.x), min(a.y, b.y)), max(min(a.z, b.z), 0.f));
  float leave = min(min(max(a.x, b.x), max(a.y, b.y)), min(max(a.z, b.z), best));
  return enter <= leave;
}

// Returns the first sphere that a ray meets, or -1, and sets `best` to the distance. The lanes
// share one stack, and all enter a box if any does.
static inline int nearest(uniform Sphere spheres[], uniform Box boxes[], Vec3 origin, Vec3 ray,
                          float &best) {
  Vec3 inverse = 1 / ray;
  int hit = -1;
  best = FAR;
  uniform int stack[32];
  uniform int top = 1;
  stack[0] = 0;
  while (top > 0) {
    uniform Box *uniform box = boxes + stack[--top];
    if (any(enters_box(VEC3_OF(box->low), VEC3_OF(box->high), origin, inverse, best))) {
      if (box->count == 0) {
        stack[top++] = box->first + 1;
        stack[top++] = box->first;
      }
      for (uniform int s = box->first; s < box->first + box->count; s++) {
        float t = distance_to_sphere(VEC3_OF(spheres[s].centre), spheres[s].radius, origin, ray);
        if (t < best) {
          best = t;
          hit = s;
        }
      }
    }
  }
  return hit;
}

// Adds a sample to each pixel of four rows. Lanes take a tile, whose rays meet the same boxes.
export void trace_four_rows(uniform int first_row, uniform int n, uniform int frame,
                            uniform Sphere spheres[], uniform Box boxes[], uniform float image[]) {
  foreach_tiled (i = first_row ... first_row + 4, j = 0 ... n) {
    unsigned int seed = scramble((frame * n + i) * n + j);
    float u = (i + draw(seed)) / n - 0.5f;
    float v = (j + draw(seed)) / n - 0.5f;
    Vec3 origin = vec3(0, 0, -10);
    Vec3 ray = unit(vec3(u, v, 1));
    Vec3 filter = 1;
    Vec3 light = 0;
    for (int bounce = 0; bounce < 5; bounce++) {
      float t;
      int hit = nearest(spheres, boxes, origin, ray, t);
      if (hit < 0) {
        light = filter * (0.6f + 0.4f * ray.y);
        break;
      }
      Sphere sphere = spheres[hit];
      filter *= VEC3_OF(sphere.colour);
      if (sphere.material == (uniform int)LAMP) {
        light = filter * 2;
        break;
      }
      origin += ray * t;
      Vec3 normal = unit(origin - VEC3_OF(sphere.centre));
      Vec3 mirror = ray - normal * (2 * dot3(ray, normal));
      if (sphere.material < (uniform int)GLASS) {
        float z = 2 * draw(seed) - 1;
        float angle = 6.2831855f * draw(seed);
        float radius = sqrt(1 - z * z);
        float sine, cosine;
        sincos(angle, &sine, &cosine);
        Vec3 jitter = vec3(radius * cosine, radius * sine, z);
        bool matte = sphere.material == (uniform int)MATTE;
        ray = matte ? normal + jitter * 0.999f : mirror + jitter * 0.1f;
      } else {
        bool entering = dot3(ray, normal) < 0;
        Vec3 facing = entering ? normal : normal * -1;
        float eta = entering ? 1 / 1.5f : 1.5f;
        float cosine = dot3(ray, facing);
        float k = 1 - eta * eta * (1 - cosine * cosine);
        ray = k < 0 ? mirror : ray * eta - facing * (eta * cosine + sqrt(k));
      }
      ray = unit(ray);
    }
    for (uniform int channel = 0; channel < 3; channel++) {
      image[3 * (i * n + j) + channel] += light[channel];
    }
  }
}

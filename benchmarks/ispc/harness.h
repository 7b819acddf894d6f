// The inputs, threads, checksums and timing that the workloads share.
//
// Each NAME.ispc holds kernels over a range of the outer index. NAME.cpp makes their inputs and
// spreads the ranges over OpenMP's threads.
#pragma once

#include <omp.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

// The most lanes of any build, which is also the number of floats in a cache line.
constexpr int MAX_LANES = 16;

// An array that starts a cache line and lasts as long as the program. A kernel may read a whole
// vector beyond its end.
template <class T>
T *zeros(size_t count) {
  constexpr size_t line = 64;
  constexpr size_t padding = 256;
  size_t bytes = (count * sizeof(T) + padding + line - 1) / line * line;
  return static_cast<T *>(memset(aligned_alloc(line, bytes), 0, bytes));
}

inline unsigned scramble(unsigned h) {
  h *= 0x9E3779B1u;
  h = (h ^ h >> 15) * 0x85EBCA6Bu;
  h = (h ^ h >> 13) * 0xC2B2AE35u;
  return h ^ h >> 16;
}

// The noise that every side starts from, in planes: component c of item i is at c * count + i.
inline float *noise(int count, int components, int stream, float scale = 1, float shift = 0) {
  float *out = zeros<float>(size_t(count) * components);
  for (int i = 0; i < count * components; i++) {
    float fraction = (scramble(i + stream * 1000003u) >> 8) / 16777216.f;
    out[i % components * count + i / components] = fraction * scale + shift;
  }
  return out;
}

// Where a thread's equal share of 0 to n starts. The grain divides both n and the result.
inline int share_start(int n, int grain, int thread, int threads) {
  return int64_t(n / grain) * thread / threads * grain;
}

// Calls body(lo, hi) on each thread, with its share of 0 to n.
template <class Body>
void for_shares(int n, int grain, Body body) {
#pragma omp parallel
  {
    int thread = omp_get_thread_num();
    int threads = omp_get_num_threads();
    body(share_start(n, grain, thread, threads), share_start(n, grain, thread + 1, threads));
  }
}

// As for_shares, in whole vectors, and adds up what the calls return.
template <class Body>
double sum_shares(int n, Body body) {
  double sum = 0;
#pragma omp parallel reduction(+ : sum)
  {
    int thread = omp_get_thread_num();
    int threads = omp_get_num_threads();
    int lo = share_start(n, MAX_LANES, thread, threads);
    int hi = share_start(n, MAX_LANES, thread + 1, threads);
    sum += body(lo, hi);
  }
  return sum;
}

// Calls body(i) for each i below n. The calls differ in cost, so threads take two at a time.
template <class Body>
void for_balanced(int n, Body body) {
#pragma omp parallel for schedule(dynamic, 2)
  for (int i = 0; i < n; i++) {
    body(i);
  }
}

template <class T>
double magnitude(const T *values, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++) {
    sum += std::fabs(double(values[i]));
  }
  return sum;
}

// A checksum that also depends on where each value lies.
template <class At>
double weighted(int n, At at) {
  double sum = 0;
  for (int i = 0; i < n; i++) {
    sum += std::fabs(double(at(i))) * (1 + i % 7);
  }
  return sum;
}

// Prints the name, median seconds a step, seconds for the first step, and checksum.
template <class Step, class Checksum>
void measure(const char *name, int steps, Step step, Checksum checksum) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> times(steps);
  for (double &seconds : times) {
    auto start = Clock::now();
    step();
    seconds = std::chrono::duration<double>(Clock::now() - start).count();
  }
  double first = times.front();
  times.erase(times.begin());
  std::sort(times.begin(), times.end());
  double median = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
  printf("%s %.9f %.3f %.6e\n", name, median, first, double(checksum()));
  fflush(stdout);
}

// Kernels over one row of floats.
#pragma once

#include "kernels/lanes.h"

namespace aiglab {
namespace {

constexpr float kInfinity = __builtin_inff();

// e^x = 2^n * e^r with |r| <= ln(2) / 2, and e^r by its Taylor series. Saturates near the ends of float's range.
INLINE Floats exp(Floats x) {
  x = smaller(splat(88.f), larger(splat(-87.f), x));
  const Ints n = round_to_ints(x * 1.44269504f);
  const Floats r = fma(to_floats(n), splat(2.12194440e-4f), fma(to_floats(n), splat(-0.693359375f), x));
  constexpr float kTerms[] = {1.f / 120, 1.f / 24, 1.f / 6, 1.f / 2, 1.f, 1.f};
  Floats series = splat(1.f / 720);
  EACH (i, 6) series = fma(series, r, splat(kTerms[i]));
  return series * Floats((Words(n) + 127) << 23);
}

void rms_norm(const float* values, const float* weights, float epsilon, int count, float* out) {
  Floats squares{};
  for (int i = 0; i < count; i += kLanes) squares += load<Floats>(values + i) * load<Floats>(values + i);
  const float scale = 1 / __builtin_sqrtf(sum_of(squares) / count + epsilon);
  for (int i = 0; i < count; i += kLanes) store(out + i, load<Floats>(values + i) * scale * load<Floats>(weights + i));
}

void swiglu(float* gate, const float* up, int count) {
  for (int i = 0; i < count; i += kLanes) {
    const Floats x = load<Floats>(gate + i);
    store(gate + i, x / (1 + exp(-x)) * load<Floats>(up + i));
  }
}

// (1 + tanh(y)) / 2 is sigmoid(2y).
void geglu(float* gate, const float* up, int count) {
  for (int i = 0; i < count; i += kLanes) {
    const Floats x = load<Floats>(gate + i);
    store(gate + i, x / (1 + exp(-1.59576912f * (x + 0.044715f * x * x * x))) * load<Floats>(up + i));
  }
}

// The limits come first in each comparison, so that a NaN passes through.
void clamped_swiglu(float* gate, const float* up, int count) {
  for (int i = 0; i < count; i += kLanes) {
    const Floats x = smaller(splat(7.f), load<Floats>(gate + i));
    store(gate + i, x / (1 + exp(-1.702f * x)) * (larger(splat(-7.f), smaller(splat(7.f), load<Floats>(up + i))) + 1));
  }
}

// x * 0 is NaN unless x is finite, so the cap hides no overflow.
void soft_cap(float* values, float cap, int count) {
  for (int i = 0; i < count; i += kLanes) {
    const Floats x = load<Floats>(values + i), grown = exp(x * (2 / cap));
    store(values + i, (grown - 1) / (grown + 1) * cap + x * 0);
  }
}

void gate(float* values, const float* gates, int count) {
  for (int i = 0; i < count; i += kLanes)
    store(values + i, load<Floats>(values + i) / (1 + exp(-load<Floats>(gates + i))));
}

void add(float* into, const float* values, int count) {
  for (int i = 0; i < count; i += kLanes) store(into + i, load<Floats>(into + i) + load<Floats>(values + i));
}

void to_halves(const float* values, int count, Half* out) {
  for (int i = 0; i < count; i += kLanes) store_halves(out + i, load<Floats>(values + i));
}

int argmax(const float* values, int count) {
  constexpr int kStretch = 256;
  int best = 0;
  Floats poison{};  // x * 0 is NaN unless x is finite
  for (int first = 0; first < count; first += kStretch) {
    const int end = smaller(count, first + kStretch);
    if (end - first == kStretch) {
      Floats peaks = splat(-kInfinity), zeros{};
      UNROLL for (int i = 0; i < kStretch; i += kLanes) {
        peaks = larger(peaks, load<Floats>(values + first + i));
        zeros += load<Floats>(values + first + i) * 0;
      }
      poison += zeros;
      if (max_of(peaks) <= values[best]) continue;
    }
    for (int i = first; i < end; i++) {
      poison += values[i] * 0;
      if (values[i] > values[best]) best = i;
    }
  }
  return sum_of(poison) == 0 ? best : -1;
}

float sum_of_exp(const float* values, int count, float peak) {
  Floats sums{};
  int i = 0;
  for (; i + kLanes <= count; i += kLanes) sums += exp(load<Floats>(values + i) - peak);
  for (; i < count; i++) sums[0] += exp(splat(values[i] - peak))[0];
  return sum_of(sums);
}

float sum_of_exp_times_excess(const float* values, float peak, const float* others, float other_peak, int count) {
  const auto term = [&](Floats value, Floats other) {
    return exp(value - peak) * (value - peak - (other - other_peak));
  };
  Floats sums{};
  int i = 0;
  for (; i + kLanes <= count; i += kLanes) sums += term(load<Floats>(values + i), load<Floats>(others + i));
  for (; i < count; i++) sums[0] += term(splat(values[i]), splat(others[i]))[0];
  return sum_of(sums);
}

}  // namespace
}  // namespace aiglab

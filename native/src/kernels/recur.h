// The gated delta rule, and the convolution before it.
#pragma once

#include "kernels/elementwise.h"

namespace aiglab {
namespace {

void convolve(const float* const* inputs, const float* weights, size_t stride, int taps, int count, float* out) {
  for (int i = 0; i < count; i += kLanes) {
    Floats sum{};
    for (int tap = 0; tap < taps; tap++)
      sum = fma(load<Floats>(inputs[tap] + i), load<Floats>(weights + tap * stride + i), sum);
    store(out + i, sum / (1 + exp(-sum)));
  }
}

// No column of the state depends on another, so a strip of them stays in the first-level cache for all the steps.
// One sweep over it makes a step's update and output, and recalls the next step's key. A step's sums are the same
// whether it is the first of a call or not.
template <int Vectors>
void delta_strip(float* strip, int head_dim, const DeltaSteps& steps, int column, bool keeps) {
  constexpr int kColumns = Vectors * kLanes;
  alignas(64) float copy[kMaxStateDim * kColumns];
  float* const to = keeps ? strip : copy;
  const float* from = strip;

  Floats recalled[Vectors] = {};
  for (int i = 0; i < head_dim; i++) {
    EACH (v, Vectors) {
      const float* at = from + i * kColumns + v * kLanes;
      if (v * kLanes % 16 == 0) prefetch<kFirstLevel>(at, kPage);
      recalled[v] = fma(load<Floats>(at), splat(steps.key[i]), recalled[v]);
    }
  }
  for (size_t step = 0, at = 0; step < steps.count; step++, at += steps.stride, from = to) {
    const float *query = steps.query + at, *key = steps.key + at;
    const float* next_key = step + 1 < steps.count ? key + steps.stride : key;
    float* value = steps.value + at + column;
    const float decay = steps.decay[at];
    Floats delta[Vectors], out[Vectors] = {};
    EACH (v, Vectors) {
      delta[v] = (load<Floats>(value + v * kLanes) - recalled[v] * decay) * steps.strength[at];
      recalled[v] = Floats{};
    }
    for (int i = 0; i < head_dim; i++) {
      EACH (v, Vectors) {
        const Floats updated = fma(delta[v], splat(key[i]), load<Floats>(from + i * kColumns + v * kLanes) * decay);
        store(to + i * kColumns + v * kLanes, updated);
        out[v] = fma(updated, splat(query[i]), out[v]);
        recalled[v] = fma(updated, splat(next_key[i]), recalled[v]);
      }
    }
    EACH (v, Vectors) store(value + v * kLanes, out[v]);
  }
}

void delta_rule(float* state, int head_dim, const DeltaSteps& steps, bool keeps) {
  constexpr int kVectors = 4;
  int column = 0;
  for (; column + kVectors * kLanes <= head_dim; column += kVectors * kLanes)
    delta_strip<kVectors>(state + column * head_dim, head_dim, steps, column, keeps);
  for (; column < head_dim; column += kLanes) delta_strip<1>(state + column * head_dim, head_dim, steps, column, keeps);
}

}  // namespace
}  // namespace aiglab

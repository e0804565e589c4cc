// Attention over one span of the KV cache. Keys lie position by position along the lanes and values dimension by
// dimension, so scoring and mixing are the same small product, and several queries share each load.
#pragma once

#include "kernels/elementwise.h"

namespace aiglab {
namespace {

constexpr int kWide = 4;  // vectors of results that each query keeps in registers

// out[q][at + n] = the sum over k < depth of factors[q][k] * halves[k][n], for Vectors * kLanes values of n.
template <int Queries, int Vectors>
INLINE void combine(const float* const* factors, const Half* halves, int stride, int depth, int at, float* const* out) {
  Floats sums[Queries][Vectors] = {};
  for (int k = 0; k < depth; k++) {
    EACH (v, Vectors) {
      const Half* from = halves + k * stride + v * kLanes;
      if (v * kLanes % 32 == 0) prefetch<kFirstLevel>(from, kPage);
      const Floats cached = load_halves(from);
      EACH (q, Queries) sums[q][v] = fma(splat(factors[q][k]), cached, sums[q][v]);
    }
  }
  EACH (q, Queries)
    EACH (v, Vectors) store(out[q] + at + v * kLanes, sums[q][v]);
}

// Turns the visible scores into weights. The others, up to `length`, weigh exactly nothing.
void weigh(float* scores, Visible visible, int length, float* tail) {
  for (int i = 0; i < visible.first; i++) scores[i] = -kInfinity;
  for (int i = visible.end; i < length; i++) scores[i] = -kInfinity;
  Floats peaks = splat(-kInfinity), totals{};
  for (int i = 0; i < length; i += kLanes) peaks = larger(peaks, load<Floats>(scores + i));
  const float peak = max_of(peaks);
  for (int i = 0; i < length; i += kLanes) {
    const Floats below_peak = load<Floats>(scores + i) - peak;
    // Weights too small to matter would be subnormal in the products, which is slow.
    const Floats weights = below_peak < splat(-60.f) ? Floats{} : exp(below_peak);
    store(scores + i, weights);
    totals += weights;
  }
  tail[kPeak] = peak;
  tail[kTotal] = sum_of(totals);
}

template <int Queries>
void attend_together(const float* const* queries, const Visible* visible, int count, const KvSpan& span, float cap,
                     float* out) {
  if constexpr (Queries > 1) {
    if (count < Queries) return attend_together<Queries - 1>(queries, visible, count, span, cap, out);
  }
  alignas(64) float storage[Queries][kSpan];
  float *scores[Queries], *sums[Queries];
  int length = 0;
  for (int q = 0; q < Queries; q++) {
    scores[q] = storage[q];
    sums[q] = out + q * (span.head_dim + kAttendedTail);
    length = larger(length, visible[q].end);
  }

  int at = 0;
  for (; at < length; at += kWide * kLanes) {
    const Half* keys = span.keys + at / kKeyRun * kKeyRun * span.head_dim + at % kKeyRun;
    combine<Queries, kWide>(queries, keys, kKeyRun, span.head_dim, at, scores);
  }
  for (int q = 0; cap && q < Queries; q++) soft_cap(scores[q], cap, at);
  for (int q = 0; q < Queries; q++)
    weigh(scores[q], visible[q], (length + kLanes - 1) / kLanes * kLanes, sums[q] + span.head_dim);
  for (at = 0; at + kWide * kLanes <= span.head_dim; at += kWide * kLanes)
    combine<Queries, kWide>(scores, span.values + at, span.head_dim, length, at, sums);
  for (; at < span.head_dim; at += kLanes)
    combine<Queries, 1>(scores, span.values + at, span.head_dim, length, at, sums);
}

void attend(const float* const* queries, const Visible* visible, int query_count, const KvSpan& span, float cap,
            float* out) {
  for (int first = 0, batches = (query_count + kQueries - 1) / kQueries; batches > 0; batches--) {
    const int count = (query_count - first) / batches;
    attend_together<kQueries>(queries + first, visible + first, count, span, cap,
                              out + first * (span.head_dim + kAttendedTail));
    first += count;
  }
}

void merge(float* into, const float* later, int head_dim) {
  const int peak = head_dim + kPeak, total = head_dim + kTotal;
  const bool rises = later[peak] > into[peak];
  const Floats decay = exp(splat(larger(-60.f, -__builtin_fabsf(later[peak] - into[peak]))));
  const float *low = rises ? into : later, *high = rises ? later : into;
  for (int i = 0; i < head_dim; i += kLanes) store(into + i, fma(load<Floats>(low + i), decay, load<Floats>(high + i)));
  into[total] = low[total] * decay[0] + high[total];
  into[peak] = high[peak];
}

}  // namespace
}  // namespace aiglab

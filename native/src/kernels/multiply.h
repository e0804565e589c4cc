// The matrix product. Every result is the same chain of `accumulate` calls, from the first group of its row to the
// last, whether its column comes alone or among many. That is why chunks, drafts and neighbours change no logit.
#pragma once

#include "kernels/unpack.h"
#include "kernels/unpack_codebooks.h"

namespace aiglab {
namespace {

template <int Bits, int Zero, int Parts, bool HasMinimum>
INLINE Floats accumulate(Floats sum, const QuantGroup<Bits, Zero, Parts, HasMinimum>& group, const QuantBlock& input) {
  constexpr int kWords = 8 / Parts;
  Floats product;
  UNROLL for (int part = 0; part < Parts; part++) {
    const Ints negated_sum = splat(Parts == 1 ? input.negated_sum : input.negated_half_sums[part]);
    const Floats dots = to_floats(
        dot<Bits, kWords>(negated_sum * Zero, group.quants.words + part * kWords, input.quants + part * 4 * kWords));
    product = part == 0 ? dots * group.scale[part] : fma(dots, group.scale[part], product);
    if (HasMinimum) product = fma(-to_floats(negated_sum), group.minimum[part], product);
  }
  return fma(product, splat(input.scale), sum);
}

INLINE Floats accumulate(Floats sum, const FloatGroup& group, const FloatBlock& input) {
  Floats product = group.weights[0] * input.values[0];
  UNROLL for (int i = 1; i < 8; i++) product = fma(group.weights[i], splat(input.values[i]), product);
  return sum + product;
}

// Vector by vector: GCC would assign a large group through memory, with string instructions that cost more than the
// products of a dozen columns.
template <int Bits, int Zero, int Parts, bool HasMinimum>
INLINE void set_aside(const QuantGroup<Bits, Zero, Parts, HasMinimum>& group,
                      QuantGroup<Bits, Zero, Parts, HasMinimum>& into) {
  UNROLL for (int i = 0; i < 8; i++) into.quants.words[i] = group.quants.words[i];
  UNROLL for (int part = 0; part < Parts; part++) {
    into.scale[part] = group.scale[part];
    if (HasMinimum) into.minimum[part] = group.minimum[part];
  }
}

INLINE void set_aside(const FloatGroup& group, FloatGroup& into) { into = group; }

template <WeightType Type>
struct Product {
  using Group = typename Format<Type>::Group;
  static constexpr int kBlockValues = kWeightLayouts[Type].block_values;
  static constexpr int kBlockBytes = kWeightLayouts[Type].block_bytes;
  static constexpr int kGroups = (kBlockValues + 31) / 32;
  static constexpr int kFewColumns = kStrips > 1 ? 8 : 1;
  // Up to so many, each count has a loop of its own. For larger blocks, those loops grow too long to gain.
  static constexpr int kUnrolledColumns = kStrips > 1 && kBlockValues == 32 ? 3 : 1;

  static void multiply(const uint8_t* tile, int width, const Columns& input, int first, int count, float* out) {
    const size_t row_bytes = size_t(width / kBlockValues) * kBlockBytes;
    const auto* inputs = blocks_of(input) + first;
    const int rows_at_once = count > kFewColumns ? kStrips * kLanes : kLanes;
    for (int row = 0; row < kTileRows; row += rows_at_once) {
      const uint8_t* rows = tile + row * row_bytes;
      if (count <= kFewColumns) {
        any_few_columns(rows, row_bytes, inputs, input.stride, count, out + row);
      } else {
        many_columns(rows, row_bytes, inputs, input.stride, count, out + row);
      }
    }
  }

  static INLINE const auto* blocks_of(const Columns& input) {
    if constexpr (kBlockValues == 8) return input.floats;
    if constexpr (kBlockValues != 8) return input.quantized;
  }

  // Reading many short rows side by side defeats the hardware's prefetcher. So while we cross some rows, we ask for
  // those that follow, in the order in which they lie: first a page's address, then its bytes, then to have them near.
  // One group's worth at a time, because a longer burst stalls the arithmetic.
  static INLINE void prefetch_group(const uint8_t* rows, size_t block_ahead, int g) {
    constexpr int kBytes = kLanes * kBlockBytes / kGroups;
    const size_t ahead = block_ahead + g * kBytes;
    __asm__ volatile("");  // or the compiler gathers them into one burst again
    prefetch<kSecondLevel>(rows, ahead + 8 * kPage - (uintptr_t(rows) + ahead) % kPage);
    UNROLL for (int at = 0; at < kBytes; at += 64) {
      prefetch<kFirstLevel>(rows, ahead + at);
      prefetch<kSecondLevel>(rows, ahead + at + 2 * kPage);
    }
  }

  template <int Count = 1>
  static INLINE void any_few_columns(const uint8_t* rows, size_t row_bytes, const auto* inputs, int stride, int count,
                                     float* out) {
    if constexpr (Count <= kUnrolledColumns) {
      if (count > Count) return any_few_columns<Count + 1>(rows, row_bytes, inputs, stride, count, out);
    }
    few_columns<Count <= kUnrolledColumns ? Count : kFewColumns>(rows, row_bytes, inputs, stride, count, out);
  }

  // Memory sets the pace: each group of weights is used as it is unpacked.
  template <int Most>
  static APART void few_columns(const uint8_t* rows, size_t row_bytes, const auto* inputs, int stride, int count,
                                float* out) {
    if (Most <= kUnrolledColumns) count = Most;  // now known to the compiler, which keeps the sums in registers
    Floats sums[Most] = {};
    for (size_t offset = 0; offset < row_bytes; offset += kBlockBytes, inputs += kGroups * stride) {
      Format<Type>::unpack({rows + offset, row_bytes}, [&](int g, const Group& group) INLINED {
        prefetch_group(rows, kLanes * (row_bytes + offset), g);
        const auto add = [&](int i) INLINED { sums[i] = accumulate(sums[i], group, inputs[g * stride + i]); };
        if constexpr (Most <= kUnrolledColumns) {
          UNROLL for (int i = 0; i < Most; i++) add(i);
        } else {
          ROLLED for (int i = 0; i < count; i++) add(i);
        }
      });
    }
    for (int column = 0; column < count; column++) store(out + column * kTileRows, sums[column]);
  }

  // Arithmetic sets the pace: several strips of rows stay in registers, and share the loads of every column.
  static APART void many_columns(const uint8_t* rows, size_t row_bytes, const auto* inputs, int stride, int count,
                                 float* out) {
    for (int column = 0; column < count; column++)
      __builtin_memset(out + column * kTileRows, 0, sizeof(Floats[kStrips]));
    for (size_t offset = 0; offset < row_bytes; offset += kBlockBytes) {
      Group groups[kGroups][kStrips];
      UNROLL for (int s = 0; s < kStrips; s++) {
        Format<Type>::unpack({rows + s * kLanes * row_bytes + offset, row_bytes},
                             [&](int g, const Group& group) INLINED { set_aside(group, groups[g][s]); });
      }
      ROLLED for (int g = 0; g < kGroups; g++, inputs += stride) {
        UNROLL for (int s = 0; s < kStrips; s++) {
          prefetch_group(rows, kLanes * kStrips * (row_bytes + offset), g * kStrips + s);
        }
        sweep(groups[g], inputs, count, out);
      }
    }
  }

  static INLINE void sweep(const Group* groups, const auto* inputs, int count, float* __restrict out) {
    for (int column = 0; column < count; column++, out += kTileRows) {
      Floats sums[kStrips];
      UNROLL for (int s = 0; s < kStrips; s++) {
        sums[s] = accumulate(load<Floats>(out + s * kLanes), groups[s], inputs[column]);
      }
      UNROLL for (int s = 0; s < kStrips; s++) store(out + s * kLanes, sums[s]);
    }
  }
};

void quantize(const float* values, QuantBlock& block) {
  // Magnitudes are compared as integers, so that a NaN wins and is not lost.
  Ints magnitudes{};
  UNROLL for (int i = 0; i < 32; i += kLanes) magnitudes = larger(magnitudes, load<Ints>(values + i) & 0x7fffffff);
  const float peak = __builtin_bit_cast(float, max_of(magnitudes));
  const float inverse = peak < 1e-30f ? 0 : 127 / peak;
  Words sums[2] = {};
  UNROLL for (int i = 0; i < 32; i += kLanes) {
    const Ints quants = round_to_ints(load<Floats>(values + i) * inverse);
    store_bytes(block.quants + i, quants);
    sums[i / 16] -= Words(quants) & 0xffff;
  }
  block.scale = peak / 127;
  UNROLL for (int part = 0; part < 2; part++) block.negated_half_sums[part] = int16_t(sum_of(Ints(sums[part])));
  block.negated_sum = block.negated_half_sums[0] + block.negated_half_sums[1];
}

void pack(const float* values, int first, int count, const Columns& into, int column) {
  const size_t stride = into.stride;
  if (into.quantized)
    for (int i = 0; i < count; i += 32) quantize(values + i, into.quantized[(first + i) / 32 * stride + column]);
  if (into.floats)
    for (int i = 0; i < count; i += 8) into.floats[(first + i) / 8 * stride + column] = load<FloatBlock>(values + i);
}

}  // namespace
}  // namespace aiglab

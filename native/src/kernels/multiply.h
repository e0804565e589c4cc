// The matrix product. Every result is the same chain of `accumulate` calls, from the first group of its row to the
// last, whether its column comes alone or among many. That is why chunks, drafts and neighbours change no logit.
#pragma once

#include "kernels/unpack.h"
#include "kernels/unpack_codebooks.h"

namespace aiglab {
namespace {

// Adds the products of a group of each strip with a block of each column to sums[column * stride + strip].
// An instruction's result takes several cycles to come, so the columns and strips advance side by side.
template <int Columns, int Strips, int Bits, int Zero, int Parts, bool HasMinimum>
INLINE void accumulate(Floats* __restrict sums, int stride, const QuantGroup<Bits, Zero, Parts, HasMinimum>* groups,
                       const QuantBlock* inputs) {
  constexpr int kWords = 8 / Parts;
  Floats products[Columns][Strips];
  EACH (part, Parts) {
    const auto negated_sum = [&](int c) INLINED {
      const Ints sum = splat(Parts == 1 ? inputs[c].negated_sum : inputs[c].negated_half_sums[part]);
      return Zero ? opaque(sum) : sum;  // or it is multiplied as a scalar, and has to cross over to the vectors
    };
    Ints dots[Columns][Strips];
    EACH (c, Columns)
      EACH (s, Strips) dots[c][s] = negated_sum(c) * Zero;
    dot<Bits, kWords>(
        dots, [&](int s, int i) INLINED { return groups[s].quants.words[part * kWords + i]; },
        [&](int c, int i) INLINED { return inputs[c].quants + 4 * (part * kWords + i); });
    EACH (c, Columns)
      EACH (s, Strips) {
        Floats& product = products[c][s];
        const Floats sum = to_floats(dots[c][s]);
        product = part == 0 ? sum * groups[s].scale[part] : fma(sum, groups[s].scale[part], product);
        if (HasMinimum) product = fma(to_floats(negated_sum(c)), -groups[s].minimum[part], product);
        if (part == Parts - 1) sums[c * stride + s] = fma(product, splat(inputs[c].scale), sums[c * stride + s]);
      }
  }
}

template <int Columns, int Strips>
INLINE void accumulate(Floats* __restrict sums, int stride, const FloatGroup* groups, const FloatBlock* inputs) {
  EACH (c, Columns)
    EACH (s, Strips) {
      Floats product = groups[s].weights[0] * inputs[c].values[0];
      UNROLL for (int i = 1; i < 8; i++) product = fma(groups[s].weights[i], splat(inputs[c].values[i]), product);
      sums[c * stride + s] += product;
    }
}

// Vector by vector: GCC would assign a large group through memory, with string instructions that cost more than the
// products of a dozen columns.
template <int Bits, int Zero, int Parts, bool HasMinimum>
INLINE void set_aside(const QuantGroup<Bits, Zero, Parts, HasMinimum>& group,
                      QuantGroup<Bits, Zero, Parts, HasMinimum>& into) {
  EACH (i, 8) into.quants.words[i] = group.quants.words[i];
  EACH (part, Parts) {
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
    for (size_t offset = 0; offset < row_bytes; offset += kBlockBytes) {
      Format<Type>::unpack({rows + offset, row_bytes}, [&](int g, const Group& group) INLINED {
        prefetch_group(rows, kLanes * (row_bytes + offset), g);
        if constexpr (Most <= kUnrolledColumns) {
          accumulate<Most, 1>(sums, 1, &group, inputs);
        } else {
          ROLLED for (int i = 0; i < count; i++) accumulate<1, 1>(sums + i, 1, &group, inputs + i);
        }
        inputs = kGroups > 1 ? opaque(inputs + stride) : inputs + stride;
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
      EACH (s, kStrips) {
        Format<Type>::unpack({rows + s * kLanes * row_bytes + offset, row_bytes},
                             [&](int g, const Group& group) INLINED { set_aside(group, groups[g][s]); });
      }
      ROLLED for (int g = 0; g < kGroups; g++, inputs += stride) {
        EACH (s, kStrips) {
          prefetch_group(rows, kLanes * kStrips * (row_bytes + offset), g * kStrips + s);
        }
        sweep(groups[g], inputs, count, out);
      }
    }
  }

  static INLINE void sweep(const Group* groups, const auto* inputs, int count, float* out) {
    constexpr int kStride = kTileRows / kLanes;
    // More than eight partial sums would not stay in registers.
    constexpr int kStep = smaller(kColumns, 8 / kStrips / Group::kParts);
    Floats* sums = reinterpret_cast<Floats*>(out);
    Group held[kStrips];  // a copy that no store to `sums` can change, and so may stay in registers
    EACH (s, kStrips) set_aside(groups[s], held[s]);
    ROLLED for (; count >= kStep; count -= kStep, inputs += kStep, sums += kStep * kStride) {
      // The inputs of a wide matrix do not fit in the second-level cache.
      EACH (line, int(kStep * sizeof *inputs + 32) / 64) prefetch<kFirstLevel>(inputs, kPage / 2 + 64 * line);
      accumulate<kStep, kStrips>(sums, kStride, held, inputs);
    }
    ROLLED for (; count > 0; count--, inputs++, sums += kStride) accumulate<1, kStrips>(sums, kStride, held, inputs);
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
  EACH (part, 2) block.negated_half_sums[part] = int16_t(sum_of(Ints(sums[part])));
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

// NEON with dot products, and with matrix products too if the compiler is told of them. See scalar.cpp for what each
// part means.
#pragma once

#include <arm_neon.h>

#define AIGLAB_LANES 4
#include "kernels/lanes.h"

namespace aiglab {
namespace {

constexpr int kStrips = 2;
constexpr int kColumns = 2;
constexpr int kQueries = 5;
constexpr int kByteZero = 0;

INLINE Floats fma(Floats a, Floats b, Floats c) {
  return Floats(vfmaq_f32(float32x4_t(c), float32x4_t(a), float32x4_t(b)));
}
INLINE float sum_of(Floats values) { return vaddvq_f32(float32x4_t(values)); }
INLINE int32_t sum_of(Ints values) { return vaddvq_s32(int32x4_t(values)); }
INLINE float max_of(Floats values) { return vmaxvq_f32(float32x4_t(values)); }
INLINE int32_t max_of(Ints values) { return vmaxvq_s32(int32x4_t(values)); }
INLINE Ints round_to_ints(Floats values) { return Ints(vcvtnq_s32_f32(float32x4_t(values))); }

INLINE void store_bytes(int8_t* to, Ints values) {
  const int16x4_t shorts = vmovn_s32(int32x4_t(values));
  const int8x8_t bytes = vmovn_s16(vcombine_s16(shorts, shorts));
  __builtin_memcpy(to, &bytes, kLanes);
}

INLINE Floats low_half(Words word) { return Floats(vcvt_f32_f16(vreinterpret_f16_u16(vmovn_u32(uint32x4_t(word))))); }
INLINE Floats load_halves(const Half* from) { return Floats(vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(from)))); }
INLINE void store_halves(Half* to, Floats values) {
  vst1_u16(to, vreinterpret_u16_f16(vcvt_f16_f32(float32x4_t(values))));
}

INLINE Quad load_quad(const uint8_t* first_row, size_t row_bytes) {
  uint32x4_t rows[4];
  EACH (i, 4) rows[i] = load<uint32x4_t>(first_row + i * row_bytes);
  const uint64x2_t a = uint64x2_t(vzip1q_u32(rows[0], rows[1])), b = uint64x2_t(vzip1q_u32(rows[2], rows[3]));
  const uint64x2_t c = uint64x2_t(vzip2q_u32(rows[0], rows[1])), d = uint64x2_t(vzip2q_u32(rows[2], rows[3]));
  return {{Words(vzip1q_u64(a, b)), Words(vzip2q_u64(a, b)), Words(vzip1q_u64(c, d)), Words(vzip2q_u64(c, d))}};
}

INLINE Words spread_nibble(Words word) { return (word & 15) * 0x02040810 & 0x10101010; }
INLINE Words look_up(const int8_t* table, Words indices) {
  return Words(vqtbl1q_s8(vld1q_s8(table), uint8x16_t(indices)));
}

INLINE Words pick_bytes(Words word, uint32_t order) {
  return Words(vqtbl1q_u8(uint8x16_t(word), uint8x16_t(Words{0, 1, 2, 3} * 0x04040404 + order)));
}

template <int Size, int Count>
INLINE void look_up_halves(const Codebook<Size>& book, Words (&words)[Count]) {
  look_up_one_by_one(book, words);
}

#ifdef __ARM_FEATURE_MATMUL_INT8
// One instruction multiplies 8 inputs of each of two columns with 8 weights of each of two rows.
template <int Count, int Strips>
INLINE void dot_two_columns(Ints (&sums)[2][Strips], auto weights, auto inputs) {
  const auto halves = [](auto a, auto b, bool high) INLINED {
    return high ? vzip2q_u64(uint64x2_t(a), uint64x2_t(b)) : vzip1q_u64(uint64x2_t(a), uint64x2_t(b));
  };
  int32x4_t squares[Strips][2];  // [the low or the high two rows]
  EACH (s, Strips)
    EACH (high, 2) squares[s][high] = int32x4_t(halves(sums[0][s], sums[1][s], high));
  EACH (pair, Count / 2) {
    const int quad = pair / 2 * 4;
    const int8x16_t columns = int8x16_t(halves(vld1q_s8(inputs(0, quad)), vld1q_s8(inputs(1, quad)), pair % 2));
    EACH (s, Strips) {
      const uint32x4_t a = uint32x4_t(weights(s, 2 * pair)), b = uint32x4_t(weights(s, 2 * pair + 1));
      squares[s][0] = vmmlaq_s32(squares[s][0], columns, int8x16_t(vzip1q_u32(a, b)));
      squares[s][1] = vmmlaq_s32(squares[s][1], columns, int8x16_t(vzip2q_u32(a, b)));
    }
  }
  EACH (c, 2)
    EACH (s, Strips) sums[c][s] = Ints(halves(squares[s][0], squares[s][1], c));
}
#endif

template <int Bits, int Count, int Columns, int Strips>
INLINE void dot(Ints (&sums)[Columns][Strips], auto weights, auto inputs) {
#ifdef __ARM_FEATURE_MATMUL_INT8
  if constexpr (Columns == 2 && Strips > 1) return dot_two_columns<Count>(sums, weights, inputs);
#endif
  EACH (quad, Count / 4)
    EACH (c, Columns) {
      const int i = 4 * quad;
      const int8x16_t input = vld1q_s8(inputs(c, i));
      EACH (s, Strips) {
        int32x4_t total = vdotq_laneq_s32(int32x4_t(sums[c][s]), int8x16_t(weights(s, i)), input, 0);
        total = vdotq_laneq_s32(total, int8x16_t(weights(s, i + 1)), input, 1);
        total = vdotq_laneq_s32(total, int8x16_t(weights(s, i + 2)), input, 2);
        sums[c][s] = Ints(vdotq_laneq_s32(total, int8x16_t(weights(s, i + 3)), input, 3));
      }
    }
}

}  // namespace
}  // namespace aiglab

#include "kernels/table.h"

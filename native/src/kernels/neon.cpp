// NEON with dot products: Apple silicon, Graviton 2, Raspberry Pi 5 and later. See scalar.cpp for what each part means.
#ifdef __aarch64__
#include <arm_neon.h>

#define AIGLAB_LANES 4
#include "kernels/lanes.h"

namespace aiglab {
namespace {

constexpr int kStrips = 2;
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
  UNROLL for (int i = 0; i < 4; i++) rows[i] = load<uint32x4_t>(first_row + i * row_bytes);
  const uint64x2_t a = uint64x2_t(vzip1q_u32(rows[0], rows[1])), b = uint64x2_t(vzip1q_u32(rows[2], rows[3]));
  const uint64x2_t c = uint64x2_t(vzip2q_u32(rows[0], rows[1])), d = uint64x2_t(vzip2q_u32(rows[2], rows[3]));
  return {{Words(vzip1q_u64(a, b)), Words(vzip2q_u64(a, b)), Words(vzip1q_u64(c, d)), Words(vzip2q_u64(c, d))}};
}

INLINE Words spread_nibble(Words word) { return (word & 15) * 0x02040810 & 0x10101010; }
INLINE Words look_up(const int8_t* table, Words indices) {
  return Words(vqtbl1q_s8(vld1q_s8(table), uint8x16_t(indices)));
}

template <int Size>
INLINE Words look_up_halves(const Codebook<Size>& book, Words indices) {
  const uint16x8_t halves = uint16x8_t(indices);
  uint16x8_t found{};
  UNROLL for (int i = 0; i < 8; i++) found[i] = book.entries[halves[i]];
  return Words(found);
}

template <int Bits, int Count>
INLINE Ints dot(Ints sums, const Words* weights, const int8_t* inputs) {
  int32x4_t total = int32x4_t(sums);
  UNROLL for (int i = 0; i < Count; i += 4) {
    const int8x16_t input = vld1q_s8(inputs + 4 * i);
    total = vdotq_laneq_s32(total, int8x16_t(weights[i]), input, 0);
    total = vdotq_laneq_s32(total, int8x16_t(weights[i + 1]), input, 1);
    total = vdotq_laneq_s32(total, int8x16_t(weights[i + 2]), input, 2);
    total = vdotq_laneq_s32(total, int8x16_t(weights[i + 3]), input, 3);
  }
  return Ints(total);
}

}  // namespace
}  // namespace aiglab

#include "kernels/table.h"

constexpr aiglab::Kernels aiglab::kNeonKernels = kernels_named("neon-dotprod");
#endif

// AVX-512 with VNNI: Intel from Cascade Lake and Ice Lake, AMD from Zen 4. See scalar.cpp for what each part means.
#ifdef __x86_64__
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wuninitialized"  // GCC 12 warns of its own intrinsics
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>

#define AIGLAB_LANES 16
#include "kernels/lanes.h"

namespace aiglab {
namespace {

constexpr int kStrips = 2;
constexpr int kColumns = 4;
constexpr int kQueries = 6;
constexpr int kByteZero = 128;

INLINE Floats fma(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
INLINE float sum_of(Floats values) { return _mm512_reduce_add_ps(values); }
INLINE int32_t sum_of(Ints values) { return _mm512_reduce_add_epi32(__m512i(values)); }
INLINE float max_of(Floats values) { return _mm512_reduce_max_ps(values); }
INLINE int32_t max_of(Ints values) { return _mm512_reduce_max_epi32(__m512i(values)); }
INLINE Ints round_to_ints(Floats values) { return Ints(_mm512_cvtps_epi32(values)); }
INLINE void store_bytes(int8_t* to, Ints values) {
  _mm_storeu_si128((__m128i*)to, _mm512_cvtepi32_epi8(__m512i(values)));
}

INLINE Floats low_half(Words word) { return _mm512_cvtph_ps(_mm512_cvtepi32_epi16(__m512i(word))); }
INLINE Floats load_halves(const Half* from) { return _mm512_cvtph_ps(load<__m256i>(from)); }
INLINE void store_halves(Half* to, Floats values) {
  _mm256_storeu_si256((__m256i*)to, _mm512_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT));
}

INLINE Quad load_quad(const uint8_t* first_row, size_t row_bytes) {
  __m512i rows[4];  // rows[i] holds rows i, i + 4, i + 8 and i + 12
  EACH (i, 4) {
    const uint8_t* row = opaque(first_row + i * row_bytes);
    rows[i] = _mm512_castsi128_si512(load<__m128i>(row));
    rows[i] = _mm512_inserti32x4(rows[i], load<__m128i>(row + 4 * row_bytes), 1);
    rows[i] = _mm512_inserti32x4(rows[i], load<__m128i>(row + 8 * row_bytes), 2);
    rows[i] = _mm512_inserti32x4(rows[i], load<__m128i>(row + 12 * row_bytes), 3);
  }
  const __m512i a = _mm512_unpacklo_epi32(rows[0], rows[1]), b = _mm512_unpacklo_epi32(rows[2], rows[3]);
  const __m512i c = _mm512_unpackhi_epi32(rows[0], rows[1]), d = _mm512_unpackhi_epi32(rows[2], rows[3]);
  return {{Words(_mm512_unpacklo_epi64(a, b)), Words(_mm512_unpackhi_epi64(a, b)),  //
           Words(_mm512_unpacklo_epi64(c, d)), Words(_mm512_unpackhi_epi64(c, d))}};
}

INLINE Words spread_nibble(Words word) {
  const Words spread = Words{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} * 0x02040810 & 0x10101010;
  return Words(_mm512_permutexvar_epi32(__m512i(word), __m512i(spread)));
}

INLINE Words pick_bytes(Words word, uint32_t order) {
  const Words firsts = Words{0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3} * 0x04040404;
  return Words(_mm512_shuffle_epi8(__m512i(word), __m512i(firsts + order)));
}

INLINE Words look_up(const int8_t* table, Words indices) {
  return Words(_mm512_shuffle_epi8(_mm512_broadcast_i32x4(load<__m128i>(table)), __m512i(indices)));
}

// One permutation looks up 32 indices in 64 entries, and the indices' higher bits choose among its results.
template <int Size>
INLINE __m512i permute_entries(const uint16_t* entries, __m512i indices) {
  if constexpr (Size == 64) {
    return _mm512_permutex2var_epi16(load<__m512i>(entries), indices, load<__m512i>(entries + 32));
  } else {
    return _mm512_mask_blend_epi16(_mm512_test_epi16_mask(indices, _mm512_set1_epi16(Size / 2)),
                                   permute_entries<Size / 2>(entries, indices),
                                   permute_entries<Size / 2>(entries + Size / 2, indices));
  }
}

template <int Size, int Count>
INLINE void look_up_halves(const Codebook<Size>& book, Words (&words)[Count]) {
  ROLLED for (Words& word : words) word = Words(permute_entries<Size>(book.entries, __m512i(word)));
}

template <int Bits, int Count, int Columns, int Strips>
INLINE void dot(Ints (&sums)[Columns][Strips], auto weights, auto inputs) {
  EACH (i, Count)
    EACH (c, Columns) {
      const __m512i input = _mm512_set1_epi32(load<int32_t>(inputs(c, i)));
      EACH (s, Strips) sums[c][s] = Ints(_mm512_dpbusd_epi32(__m512i(sums[c][s]), __m512i(weights(s, i)), input));
    }
}

}  // namespace
}  // namespace aiglab

#include "kernels/table.h"

constexpr aiglab::Kernels aiglab::kAvx512Kernels = kernels_named("avx512-vnni");
#endif

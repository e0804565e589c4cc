// AVX2 with FMA and F16C: Intel from Haswell, AMD from Zen. See scalar.cpp for what each part means.
#ifdef __x86_64__
#include <immintrin.h>

#define AIGLAB_LANES 8
#include "kernels/lanes.h"

namespace aiglab {
namespace {

constexpr int kStrips = 1;
constexpr int kColumns = 4;
constexpr int kQueries = 3;
constexpr int kByteZero = 0;

template <class Vector>
INLINE auto reduce(Vector values, auto join) {
  values = join(values, Vector(_mm256_permute2f128_ps(__m256(values), __m256(values), 1)));
  values = join(values, Vector(_mm256_permute_ps(__m256(values), 0x4e)));
  return join(values, Vector(_mm256_permute_ps(__m256(values), 0xb1)))[0];
}

INLINE Floats fma(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
INLINE auto sum_of(auto values) {
  return reduce(values, [](auto a, auto b) { return a + b; });
}
INLINE auto max_of(auto values) {
  return reduce(values, [](auto a, auto b) { return larger(a, b); });
}
INLINE Ints round_to_ints(Floats values) { return Ints(_mm256_cvtps_epi32(values)); }

INLINE __m128i narrow(Ints values) {
  return _mm_packs_epi32(_mm256_castsi256_si128(__m256i(values)), _mm256_extracti128_si256(__m256i(values), 1));
}

INLINE void store_bytes(int8_t* to, Ints values) {
  _mm_storel_epi64((__m128i*)to, _mm_packs_epi16(narrow(values), __m128i{}));
}

INLINE Floats low_half(Words word) { return _mm256_cvtph_ps(narrow(Ints(word << 16) >> 16)); }
INLINE Floats load_halves(const Half* from) { return _mm256_cvtph_ps(load<__m128i>(from)); }
INLINE void store_halves(Half* to, Floats values) {
  _mm_storeu_si128((__m128i*)to, _mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT));
}

INLINE Quad load_quad(const uint8_t* first_row, size_t row_bytes) {
  __m256i rows[4];  // rows[i] holds rows i and i + 4
  EACH (i, 4) {
    const uint8_t* row = first_row + i * row_bytes;
    rows[i] = _mm256_set_m128i(load<__m128i>(row + 4 * row_bytes), load<__m128i>(row));
  }
  const __m256i a = _mm256_unpacklo_epi32(rows[0], rows[1]), b = _mm256_unpacklo_epi32(rows[2], rows[3]);
  const __m256i c = _mm256_unpackhi_epi32(rows[0], rows[1]), d = _mm256_unpackhi_epi32(rows[2], rows[3]);
  return {{Words(_mm256_unpacklo_epi64(a, b)), Words(_mm256_unpackhi_epi64(a, b)),  //
           Words(_mm256_unpacklo_epi64(c, d)), Words(_mm256_unpackhi_epi64(c, d))}};
}

INLINE Words spread_nibble(Words word) { return (word & 15) * 0x02040810 & 0x10101010; }

INLINE Words pick_bytes(Words word, uint32_t order) {
  return Words(_mm256_shuffle_epi8(__m256i(word), __m256i(Words{0, 1, 2, 3, 0, 1, 2, 3} * 0x04040404 + order)));
}

INLINE Words look_up(const int8_t* table, Words indices) {
  return Words(_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load<__m128i>(table)), __m256i(indices)));
}

// The gather instruction takes longer on AMD's processors.
template <int Size, int Count>
INLINE void look_up_halves(const Codebook<Size>& book, Words (&words)[Count]) {
  look_up_one_by_one(book, words);
}

// Products come in pairs of 16 bits, and as many are added there as cannot overflow.
// The instruction takes unsigned weights, so signed ones give their sign to the input.
template <int Bits, int Count, int Columns, int Strips>
INLINE void dot(Ints (&sums)[Columns][Strips], auto weights, auto inputs) {
  constexpr int kRun = Bits <= 4 ? Count : Bits == 8 ? 1 : smaller(Count, 128 >> Bits);
  __m256i pairs[Columns][Strips];
  EACH (i, Count)
    EACH (c, Columns) {
      const __m256i input = _mm256_set1_epi32(load<int32_t>(inputs(c, i)));
      EACH (s, Strips) {
        const __m256i weight = __m256i(weights(s, i));
        const __m256i pair = Bits == 8 ? _mm256_maddubs_epi16(_mm256_abs_epi8(weight), _mm256_sign_epi8(input, weight))
                                       : _mm256_maddubs_epi16(weight, input);
        pairs[c][s] = i % kRun ? _mm256_add_epi16(pairs[c][s], pair) : pair;
        // Or the compiler would first make all the products and then add them, with too few registers to hold them.
        if (i % kRun == kRun - 1) {
          sums[c][s] += Ints(_mm256_madd_epi16(pairs[c][s], _mm256_set1_epi16(1)));
          __asm__("" : "+x"(sums[c][s]));
        } else {
          __asm__("" : "+x"(pairs[c][s]));
        }
      }
    }
}

}  // namespace
}  // namespace aiglab

#include "kernels/table.h"

constexpr aiglab::Kernels aiglab::kAvx2Kernels = kernels_named("avx2");
#endif

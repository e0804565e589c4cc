// One lane, in plain C++: the reference for the other instruction sets, and the fallback on a CPU with none of them.
#define AIGLAB_LANES 1
#include "kernels/lanes.h"

namespace aiglab {
namespace {

constexpr int kStrips = 1;    // vectors of rows whose weights fit in the registers together
constexpr int kColumns = 1;   // columns whose sums fit beside them
constexpr int kQueries = 2;   // queries whose sums fit in the registers together
constexpr int kByteZero = 0;  // 128 if `dot` takes weights of 8 bits as unsigned, and 0 if as signed

INLINE Floats fma(Floats a, Floats b, Floats c) { return a * b + c; }
INLINE float sum_of(Floats values) { return values[0]; }
INLINE int32_t sum_of(Ints values) { return values[0]; }
INLINE float max_of(Floats values) { return values[0]; }
INLINE int32_t max_of(Ints values) { return values[0]; }

// To the nearest, and to the even one on a tie. Magnitudes stay below 2^22.
INLINE Ints round_to_ints(Floats values) { return Ints(Words(values + 0x1.8p23f) - 0x4b400000); }
INLINE void store_bytes(int8_t* to, Ints values) { *to = int8_t(values[0]); }

// The binary16 number in the low 16 bits.
INLINE Floats low_half(Words word) {
  const Words magnitude = (word & 0x7fff) << 13;
  const Words finite = Words(Floats(magnitude) * 0x1p112f);
  return Floats((magnitude[0] < 0x0f800000 ? finite : magnitude | 0x7f800000) | (word & 0x8000) << 16);
}

INLINE Floats load_halves(const Half* from) { return low_half(Words{*from}); }

INLINE void store_halves(Half* to, Floats values) {
  const uint32_t bits = Words(values)[0], magnitude = bits & 0x7fffffff;
  uint32_t half;
  if (magnitude > 0x7f800000) {
    half = 0x7e00;
  } else if (magnitude < 0x38800000) {
    half = round_to_ints(Floats(Words{magnitude}) * 0x1p24f)[0];
  } else {
    half = smaller(0x7c00u, (magnitude - 0x38000000 + 0xfff + (magnitude >> 13 & 1)) >> 13);
  }
  *to = Half(half | (bits >> 16 & 0x8000));
}

INLINE Quad load_quad(const uint8_t* first_row, size_t /*row_bytes*/) { return load<Quad>(first_row); }

// Bits 0 to 3, as bit 4 of bytes 0 to 3.
INLINE Words spread_nibble(Words word) { return (word & 15) * 0x02040810 & 0x10101010; }

// table[byte] for every byte.
INLINE Words look_up(const int8_t* table, Words indices) {
  Words found{};
  for (int shift = 0; shift < 32; shift += 8) found |= uint32_t(uint8_t(table[indices[0] >> shift & 15])) << shift;
  return found;
}

// Each byte of `order` says which of the word's bytes takes its place.
INLINE Words pick_bytes(Words word, uint32_t order) {
  Words picked{};
  EACH (i, 4) picked |= (word >> 8 * (order >> 8 * i & 3) & 255) << 8 * i;
  return picked;
}

// Replaces each half of every word with book.entries[half].
template <int Size, int Count>
INLINE void look_up_halves(const Codebook<Size>& book, Words (&words)[Count]) {
  look_up_one_by_one(book, words);
}

// Adds to sums[c][s] each lane's dot product of Count words of weights with 4 * Count inputs. The i-th word of a strip
// is weights(s, i), and the four inputs that it meets are at inputs(c, i).
template <int Bits, int Count, int Columns, int Strips>
INLINE void dot(Ints (&sums)[Columns][Strips], auto weights, auto inputs) {
  EACH (c, Columns)
    EACH (s, Strips) {
      Words words[Count];
      EACH (i, Count) words[i] = weights(s, i);
      int32_t sum = 0;
      for (int i = 0; i < 4 * Count; i++) sum += reinterpret_cast<const int8_t*>(words)[i] * inputs(c, 0)[i];
      sums[c][s] += sum;
    }
}

}  // namespace
}  // namespace aiglab

#include "kernels/table.h"

namespace aiglab {
namespace {

template <int Bits, int Zero, int Parts, bool HasMinimum>
void decode(const QuantGroup<Bits, Zero, Parts, HasMinimum>& group, float* out) {
  const auto* quants = reinterpret_cast<const int8_t*>(&group.quants);
  for (int i = 0; i < 32; i++) {
    const int part = i * Parts / 32;
    out[i] = group.scale[part][0] * float(quants[i] - Zero) + group.minimum[part][0];
  }
}

void decode(const FloatGroup& group, float* out) { __builtin_memcpy(out, &group, sizeof group); }

template <int Type = 0>
void decode_block(WeightType type, const uint8_t* block, float* out) {
  if constexpr (Type < kWeightTypes) {
    if (type != Type) return decode_block<Type + 1>(type, block, out);
    Format<WeightType(Type)>::unpack({block, 0}, [&](int g, const auto& group) { decode(group, out + 32 * g); });
  }
}

}  // namespace

void decode_row(WeightType type, const uint8_t* row, int width, float* out) {
  const WeightLayout& layout = kWeightLayouts[type];
  for (int i = 0; i < width; i += layout.block_values, row += layout.block_bytes) decode_block(type, row, out + i);
}

constexpr Kernels kScalarKernels = kernels_named("scalar");

}  // namespace aiglab

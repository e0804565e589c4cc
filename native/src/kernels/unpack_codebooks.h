// Unpackers for the IQ2 and IQ3 types. A block holds indices into a codebook of magnitudes, and the signs apart.
//
// Their loops over a block's groups stay rolled: a group is long enough by itself, and they compile far sooner.
#pragma once

#include "kernels/codebooks.h"
#include "kernels/unpack.h"

namespace aiglab {
namespace {

// What follows the half scale unit in a block of each row.
template <WeightType Type>
struct Body {
  static constexpr int kWords = kWeightLayouts[Type].block_bytes / 4;
  Floats unit;
  Words words[kWords];

  INLINE explicit Body(Block block) : unit(low_half(block.quad(0).words[0])) {
    ROLLED for (int next = 0; next < kWords; next += 4) {
      const int first = smaller(next, kWords - 4);
      const Quad quad = block.quad(2 + 4 * first);
      UNROLL for (int i = 0; i < 4; i++) words[first + i] = quad.words[i];
    }
  }

  // The `index`-th run of Bits bits from the word `first` on.
  template <int Bits>
  INLINE Words bits(int first, int index) const {
    return words[first + index * Bits / 32] >> index * Bits % 32 & ((1 << Bits) - 1);
  }
};

// Four indices of 16 bits: the first and the third, then the second and the fourth.
struct Indices {
  Words even, odd;
};

// The low eight bits of each are a byte of `low`, and the others are the next HighBits of `high`.
template <int HighBits = 0>
INLINE Indices indices_of(Words low, Words high = Words{}) {
  const Words pairs = high << 8 | high >> 2 * HighBits << 24;
  constexpr uint32_t kHigh = ((1 << HighBits) - 1) * 0x01000100;
  return {(low & 0x00ff00ff) | (pairs & kHigh), (low >> 8 & 0x00ff00ff) | (pairs >> HighBits & kHigh)};
}

// Four entries whose weights take Bits each. The lowest bits of a word's bytes are its entry's first four weights.
template <int Bits, int Size>
INLINE Quad entries_at(const Codebook<Size>& book, Indices indices) {
  const Words found[2] = {look_up_halves(book, indices.even), look_up_halves(book, indices.odd)};
  Quad entries;
  UNROLL for (int i = 0; i < 4; i++) {
    const Words entry = found[i % 2] >> i / 2 * 16;
    entries.words[i] = (entry & 0xffff) | entry >> Bits << 16;
  }
  return entries;
}

// Each byte has seven signs. The eighth makes the count of negative weights even.
INLINE Words with_eighth_signs(Words sevens) {
  Words parity = sevens ^ sevens >> 4;
  parity ^= parity >> 2;
  return sevens | field(parity ^ parity >> 1, 0, 1, 7);
}

// From four runs of seven signs, end to end.
INLINE Words packed_signs(Words word) {
  return with_eighth_signs((word & 0x7f) | (word << 1 & 0x7f00) | (word << 2 & 0x7f0000) | (word << 3 & 0x7f000000));
}

// Zero plus each weight, from the number of its magnitude and its bit of `signs`.
template <const auto& Book, int Zero>
INLINE Bytes signed_quants(const Bytes& numbers, Words signs) {
  struct Levels {
    int8_t of[16];
  };
  static constexpr Levels kLevels = [] {
    Levels levels{};
    for (int i = 0; i < 16; i++) levels.of[i] = Zero + (i < 8 ? 1 : -1) * Book.magnitudes[i % 8];
    return levels;
  }();
  const Bytes negatives = fifth_bits(signs);
  return each_word([&](int i) INLINED { return look_up(kLevels.of, numbers.words[i] | negatives.words[i] >> 1); });
}

template <const auto& Book>
INLINE Bytes runs_of_eight(Indices indices, Words signs) {
  const Quad entries = entries_at<2>(Book, indices);
  return signed_quants<Book, 64>(each_word([&](int i) INLINED { return field(entries.words[i / 2], i % 2 * 4, 2); }),
                                 signs);
}

template <const auto& Book, int Zero>
INLINE Bytes runs_of_four(Indices first, Indices second, Words signs) {
  const Quad entries[2] = {entries_at<4>(Book, first), entries_at<4>(Book, second)};
  return signed_quants<Book, Zero>(each_word([&](int i) INLINED { return field(entries[i / 4].words[i % 4], 0, 3); }),
                                   signs);
}

// A scale n stands for the odd number 2n + 1.
INLINE Floats odd_scale(Words number) { return to_floats(Ints(number + number + 1)); }

template <>
struct Format<IQ2_XXS> {  // for each group: indices[4], then 28 bits of signs and 4 of scale
  using Group = QuantGroup<7, 64>;
  static INLINE void unpack(Block block, auto use) {
    const Body<IQ2_XXS> body(block);
    ROLLED for (int g = 0; g < 8; g++) {
      const Words tail = body.words[2 * g + 1];
      use(g, Group{runs_of_eight<kIq2XxsCodebook>(indices_of(body.words[2 * g]), packed_signs(tail)),
                   {body.unit * 0.125f * odd_scale(tail >> 28)}});
    }
  }
};

template <>
struct Format<IQ2_XS> {  // 32 times 9 bits of index and 7 of signs, nibbles of scale[8]
  using Group = QuantGroup<7, 64, 2>;
  static INLINE void unpack(Block block, auto use) {
    const Body<IQ2_XS> body(block);
    const Floats unit = body.unit * 0.125f;
    ROLLED for (int g = 0; g < 8; g++) {
      const Words first = body.words[2 * g], second = body.words[2 * g + 1], scales = body.bits<8>(16, g);
      const Words even = (first & 0xffff) | second << 16, odd = first >> 16 | (second & 0xffff0000);
      const Words signs = with_eighth_signs((even >> 9 & 0x007f007f) | (odd >> 1 & 0x7f007f00));
      use(g, Group{runs_of_eight<kIq2XsCodebook>({even & 0x01ff01ff, odd & 0x01ff01ff}, signs),
                   {unit * odd_scale(scales & 15), unit * odd_scale(scales >> 4)}});
    }
  }
};

template <>
struct Format<IQ2_S> {  // indices[32], signs[32], the indices' high bit pairs[8], nibbles of scale[8]
  using Group = QuantGroup<7, 64, 2>;
  static INLINE void unpack(Block block, auto use) {
    const Body<IQ2_S> body(block);
    const Floats unit = body.unit * 0.125f;
    ROLLED for (int g = 0; g < 8; g++) {
      const Words scales = body.bits<8>(18, g);
      use(g, Group{runs_of_eight<kIq2SCodebook>(indices_of<2>(body.words[g], body.bits<8>(16, g)), body.words[8 + g]),
                   {unit * odd_scale(scales & 15), unit * odd_scale(scales >> 4)}});
    }
  }
};

template <>
struct Format<IQ3_XXS> {  // indices[64], then for each group 28 bits of signs and 4 of scale
  using Group = QuantGroup<7, 64>;
  static INLINE void unpack(Block block, auto use) {
    const Body<IQ3_XXS> body(block);
    ROLLED for (int g = 0; g < 8; g++) {
      const Words tail = body.words[16 + g];
      const Indices first = indices_of(body.words[2 * g]), second = indices_of(body.words[2 * g + 1]);
      use(g, Group{runs_of_four<kIq3XxsCodebook, 64>(first, second, packed_signs(tail)),
                   {body.unit * 0.25f * odd_scale(tail >> 28)}});
    }
  }
};

template <>
struct Format<IQ3_S> {  // indices[64], their ninth bits[8], signs[32], nibbles of scale[4]
  using Group = QuantGroup<5, 16>;
  static INLINE void unpack(Block block, auto use) {
    const Body<IQ3_S> body(block);
    ROLLED for (int g = 0; g < 8; g++) {
      const auto indices = [&](int i) INLINED { return indices_of<1>(body.words[i], body.bits<4>(16, i)); };
      use(g, Group{runs_of_four<kIq3SCodebook, 16>(indices(2 * g), indices(2 * g + 1), body.words[18 + g]),
                   {body.unit * odd_scale(body.bits<4>(26, g))}});
    }
  }
};

}  // namespace
}  // namespace aiglab

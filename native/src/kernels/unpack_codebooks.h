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
      EACH (i, 4) words[first + i] = quad.words[i];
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

// The entries that a block names, in Fours sets of four. They are looked up before the groups are unpacked, in a loop
// that does nothing else and so never waits for a result.
template <const auto& Book, int Fours>
struct Entries {
  Words words[2 * Fours];

  INLINE explicit Entries(auto indices_of_four) {
    ROLLED for (int four = 0; four < Fours; four++) {
      const Indices indices = indices_of_four(four);
      words[2 * four] = indices.even, words[2 * four + 1] = indices.odd;
    }
    look_up_halves(Book, words);
  }

  // The i-th entry from the set `four` on, in both halves of the word.
  INLINE Words twice(int four, int i) const {
    return pick_bytes(words[2 * (four + i / 4) + i % 2], i % 4 < 2 ? 0x01000100 : 0x03020302);
  }
};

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

// Zero plus each weight, from the number of its magnitude and its bit of `signs`. With two Bits, a number may also
// stand two bits higher in its byte.
template <const auto& Book, int Zero, int Bits>
INLINE Bytes signed_quants(const Bytes& numbers, Words signs) {
  struct Levels {
    int8_t of[16];
  };
  static constexpr Levels kLevels = [] {
    Levels levels{};
    for (int i = 0; i < 16; i++) levels.of[i] = Zero + Book.magnitudes[Bits == 2 ? (i | i >> 2) & 3 : i % 8];
    return levels;
  }();
  return each_word([&](int i) INLINED {
    const Octets positive = Octets(look_up(kLevels.of, numbers.words[i]));
    const Octets sign = Octets(pick_bytes(signs, i / 2 * kEachByte)) & Octets(Words{} + (0x08040201u << i % 2 * 4));
    return Words(sign != 0 ? uint8_t(2 * Zero) - positive : positive);
  });
}

template <const auto& Book>
INLINE Bytes runs_of_eight(const Entries<Book, 8>& entries, int g, Words signs) {
  const auto numbers = [&](int i) INLINED { return entries.twice(g, i / 2) >> i % 2 * 4 & 0x0c0c0303; };
  return signed_quants<Book, 64, 2>(each_word(numbers), signs);
}

template <int Zero, const auto& Book>
INLINE Bytes runs_of_four(const Entries<Book, 16>& entries, int g, Words signs) {
  const auto numbers = [&](int i) INLINED {
    const Words entry = entries.twice(2 * g, i);
    return (entry & 0x00000707) | (entry >> 4 & 0x07070000);
  };
  return signed_quants<Book, Zero, 3>(each_word(numbers), signs);
}

// A scale n stands for the odd number 2n + 1.
INLINE Floats odd_scale(Words number) { return to_floats(Ints(number + number + 1)); }

template <>
struct Format<IQ2_XXS> {  // for each group: indices[4], then 28 bits of signs and 4 of scale
  using Group = QuantGroup<7, 64>;
  static INLINE void unpack(Block block, auto use) {
    const Body<IQ2_XXS> body(block);
    const Entries<kIq2XxsCodebook, 8> entries([&](int g) INLINED { return indices_of(body.words[2 * g]); });
    ROLLED for (int g = 0; g < 8; g++) {
      const Words tail = body.words[2 * g + 1];
      use(g, Group{runs_of_eight(entries, g, packed_signs(tail)), {body.unit * 0.125f * odd_scale(tail >> 28)}});
    }
  }
};

template <>
struct Format<IQ2_XS> {  // 32 times 9 bits of index and 7 of signs, nibbles of scale[8]
  using Group = QuantGroup<7, 64, 2>;
  static INLINE void unpack(Block block, auto use) {
    const Body<IQ2_XS> body(block);
    const Entries<kIq2XsCodebook, 8> entries([&](int g) INLINED {
      const Words first = body.words[2 * g], second = body.words[2 * g + 1];
      return Indices{(first & 0x1ff) | (second << 16 & 0x01ff0000), (first >> 16 & 0x1ff) | (second & 0x01ff0000)};
    });
    const Floats unit = body.unit * 0.125f;
    ROLLED for (int g = 0; g < 8; g++) {
      const Words first = pick_bytes(body.words[2 * g], 0x0301), second = pick_bytes(body.words[2 * g + 1], 0x03010000);
      const Words signs = with_eighth_signs(field((first & 0xffff) | (second & 0xffff0000), 1, 7));
      const Words scales = body.bits<8>(16, g);
      use(g, Group{runs_of_eight(entries, g, signs), {unit * odd_scale(scales & 15), unit * odd_scale(scales >> 4)}});
    }
  }
};

template <>
struct Format<IQ2_S> {  // indices[32], signs[32], the indices' high bit pairs[8], nibbles of scale[8]
  using Group = QuantGroup<7, 64, 2>;
  static INLINE void unpack(Block block, auto use) {
    const Body<IQ2_S> body(block);
    const Entries<kIq2SCodebook, 8> entries([&](int g)
                                                INLINED { return indices_of<2>(body.words[g], body.bits<8>(16, g)); });
    const Floats unit = body.unit * 0.125f;
    ROLLED for (int g = 0; g < 8; g++) {
      const Words scales = body.bits<8>(18, g);
      use(g, Group{runs_of_eight(entries, g, body.words[8 + g]),
                   {unit * odd_scale(scales & 15), unit * odd_scale(scales >> 4)}});
    }
  }
};

template <>
struct Format<IQ3_XXS> {  // indices[64], then for each group 28 bits of signs and 4 of scale
  using Group = QuantGroup<7, 64>;
  static INLINE void unpack(Block block, auto use) {
    const Body<IQ3_XXS> body(block);
    const Entries<kIq3XxsCodebook, 16> entries([&](int i) INLINED { return indices_of(body.words[i]); });
    ROLLED for (int g = 0; g < 8; g++) {
      const Words tail = body.words[16 + g];
      use(g, Group{runs_of_four<64>(entries, g, packed_signs(tail)), {body.unit * 0.25f * odd_scale(tail >> 28)}});
    }
  }
};

template <>
struct Format<IQ3_S> {  // indices[64], their ninth bits[8], signs[32], nibbles of scale[4]
  using Group = QuantGroup<5, 16>;
  static INLINE void unpack(Block block, auto use) {
    const Body<IQ3_S> body(block);
    const Entries<kIq3SCodebook, 16> entries([&](int i)
                                                 INLINED { return indices_of<1>(body.words[i], body.bits<4>(16, i)); });
    ROLLED for (int g = 0; g < 8; g++)
        use(g, Group{runs_of_four<16>(entries, g, body.words[18 + g]), {body.unit * odd_scale(body.bits<4>(26, g))}});
  }
};

}  // namespace
}  // namespace aiglab

// One unpacker for each weight type. They read plain GGUF blocks, straight from the mapped file.
//
// A lane is a row of weights. So an unpacker reads like scalar code for one row, yet serves kLanes rows, and a dot
// product never has to add across lanes. `unpack(block, use)` calls `use(i, group)` for each group in turn.
#pragma once

#include "kernels/lanes.h"

namespace aiglab {
namespace {

constexpr uint32_t kEachByte = 0x01010101;

// 32 bytes of each row.
struct Bytes {
  Words words[8];
};

// The same block of kLanes neighbouring rows.
struct Block {
  const uint8_t* first_row;
  size_t row_bytes;

  INLINE Quad quad(int offset) const { return load_quad(first_row + offset, row_bytes); }
  INLINE Bytes bytes(int offset) const {
    const Quad a = quad(offset), b = quad(offset + 16);
    return {{a.words[0], a.words[1], a.words[2], a.words[3], b.words[0], b.words[1], b.words[2], b.words[3]}};
  }
};

// 32 weights of each row, each scale * (quant - Zero) + minimum. With two Parts, each 16 have their own scale and
// minimum. Quants of 8 Bits are as `from_signed` leaves them, and all others are unsigned.
template <int Bits, int Zero, int Parts = 1, bool HasMinimum = false>
struct QuantGroup {
  static constexpr int kParts = Parts;
  Bytes quants;
  Floats scale[Parts];
  Floats minimum[Parts] = {};
};

// 8 weights of each row.
struct FloatGroup {
  static constexpr int kParts = 1;
  Floats weights[8];
};

template <class Change>
INLINE Bytes each_word(Change change) {
  Bytes result;
  EACH (i, 8) result.words[i] = change(i);
  return result;
}

INLINE Bytes operator|(const Bytes& a, const Bytes& b) {
  return each_word([&](int i) INLINED { return a.words[i] | b.words[i]; });
}

// Of every byte, `count` bits from bit `from`, moved to bit `to`.
INLINE Words field(Words word, int from, int count, int to = 0) {
  return (from >= to ? word >> (from - to) : word << (to - from)) & (kEachByte * (((1u << count) - 1) << to));
}

INLINE Bytes field(const Bytes& bytes, int from, int count, int to = 0) {
  return each_word([&](int i) INLINED { return field(bytes.words[i], from, count, to); });
}

// The 16 low nibbles, then the 16 high ones.
INLINE Bytes nibbles(const Quad& quad) {
  return each_word([&](int i) INLINED { return field(quad.words[i % 4], i / 4 * 4, 4); });
}

// Bit i of the word, as bit 4 of byte i.
INLINE Bytes fifth_bits(Words word) {
  return each_word([&](int i) INLINED { return spread_nibble(word >> 4 * i); });
}

INLINE Bytes from_signed(const Bytes& bytes) {
  return each_word([&](int i) INLINED { return bytes.words[i] ^ (kEachByte * kByteZero); });
}

INLINE Bytes nonlinear_levels(const Bytes& indices) {
  static constexpr int8_t kLevels[16] = {-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113};
  return from_signed(each_word([&](int i) INLINED { return look_up(kLevels, indices.words[i]); }));
}

INLINE Floats high_half(Words word) { return low_half(word >> 16); }
INLINE Floats byte_at(Words word, int index) { return to_floats(Ints(word >> 8 * index & 255)); }
INLINE Floats signed_byte_at(Words word, int index) { return to_floats(Ints(word << (24 - 8 * index)) >> 24); }

// The head of a Q4_K or Q5_K block: two halves, then eight scales and eight minimums of 6 bits.
struct SixBitScales {
  Floats scale_unit, minimum_unit;
  Words scales[2], minimums[2];

  INLINE explicit SixBitScales(const Quad& head)
      : scale_unit(low_half(head.words[0])),
        minimum_unit(-high_half(head.words[0])),
        scales{field(head.words[1], 0, 6), field(head.words[3], 0, 4) | field(head.words[1], 6, 2, 4)},
        minimums{field(head.words[2], 0, 6), field(head.words[3], 4, 4) | field(head.words[2], 6, 2, 4)} {}
  INLINE Floats scale(int g) const { return scale_unit * byte_at(scales[g / 4], g % 4); }
  INLINE Floats minimum(int g) const { return minimum_unit * byte_at(minimums[g / 4], g % 4); }
};

template <WeightType>
struct Format;

template <>
struct Format<F32> {
  using Group = FloatGroup;
  static INLINE void unpack(Block block, auto use) {
    const Bytes bytes = block.bytes(0);
    Group group;
    EACH (i, 8) group.weights[i] = Floats(bytes.words[i]);
    use(0, group);
  }
};

template <>
struct Format<F16> {
  using Group = FloatGroup;
  static INLINE void unpack(Block block, auto use) {
    const Quad pairs = block.quad(0);
    Group group;
    EACH (i, 8) group.weights[i] = low_half(pairs.words[i / 2] >> i % 2 * 16);
    use(0, group);
  }
};

template <>
struct Format<BF16> {
  using Group = FloatGroup;
  static INLINE void unpack(Block block, auto use) {
    const Quad pairs = block.quad(0);
    Group group;
    EACH (i, 8) group.weights[i] = Floats(pairs.words[i / 2] >> i % 2 * 16 << 16);
    use(0, group);
  }
};

template <>
struct Format<Q4_0> {  // half scale, nibbles[16]
  using Group = QuantGroup<4, 8>;
  static INLINE void unpack(Block block, auto use) {
    use(0, Group{nibbles(block.quad(2)), {low_half(block.quad(0).words[0])}});
  }
};

template <>
struct Format<Q4_1> {  // half scale, half minimum, nibbles[16]
  using Group = QuantGroup<4, 0, 1, true>;
  static INLINE void unpack(Block block, auto use) {
    const Words head = block.quad(0).words[0];
    use(0, Group{nibbles(block.quad(4)), {low_half(head)}, {high_half(head)}});
  }
};

template <>
struct Format<Q5_0> {  // half scale, fifth bits[4], nibbles[16]
  using Group = QuantGroup<5, 16>;
  static INLINE void unpack(Block block, auto use) {
    const Quad head = block.quad(0);
    const Words fifths = head.words[0] >> 16 | head.words[1] << 16;
    use(0, Group{nibbles(block.quad(6)) | fifth_bits(fifths), {low_half(head.words[0])}});
  }
};

template <>
struct Format<Q5_1> {  // half scale, half minimum, fifth bits[4], nibbles[16]
  using Group = QuantGroup<5, 0, 1, true>;
  static INLINE void unpack(Block block, auto use) {
    const Quad head = block.quad(0);
    const Bytes quants = nibbles(block.quad(8)) | fifth_bits(head.words[1]);
    use(0, Group{quants, {low_half(head.words[0])}, {high_half(head.words[0])}});
  }
};

template <>
struct Format<Q8_0> {  // half scale, signed bytes[32]
  using Group = QuantGroup<8, kByteZero>;
  static INLINE void unpack(Block block, auto use) {
    use(0, Group{from_signed(block.bytes(2)), {low_half(block.quad(0).words[0])}});
  }
};

template <>
struct Format<Q2_K> {  // nibbles of scale and minimum[16], bit pairs[64], half scale unit, half minimum unit
  using Group = QuantGroup<2, 0, 2, true>;
  static INLINE void unpack(Block block, auto use) {
    const Quad head = block.quad(0);
    const Words units = block.quad(68).words[3];
    const Floats scale_unit = low_half(units), minimum_unit = -high_half(units);
    Bytes pairs;
    EACH (g, 8) {
      if (g % 4 == 0) pairs = block.bytes(16 + 8 * g);
      const Words scales = field(head.words[g / 2], 0, 4), minimums = field(head.words[g / 2], 4, 4);
      const int at = g % 2 * 2;
      use(g, Group{field(pairs, g % 4 * 2, 2),
                   {scale_unit * byte_at(scales, at), scale_unit * byte_at(scales, at + 1)},
                   {minimum_unit * byte_at(minimums, at), minimum_unit * byte_at(minimums, at + 1)}});
    }
  }
};

template <>
struct Format<Q3_K> {  // third bits[32], bit pairs[64], 16 scales of 6 bits[12], half scale unit
  using Group = QuantGroup<3, 4, 2>;
  static INLINE void unpack(Block block, auto use) {
    const Bytes thirds = block.bytes(0);
    const Quad tail = block.quad(92);
    const Floats unit = high_half(block.quad(94).words[3]);
    Bytes pairs;
    EACH (g, 8) {
      if (g % 4 == 0) pairs = block.bytes(32 + 8 * g);
      const Words scales = field(tail.words[1 + g / 2 % 2], g / 4 * 4, 4) | field(tail.words[3], g / 2 * 2, 2, 4);
      const int at = g % 2 * 2;
      use(g, Group{field(pairs, g % 4 * 2, 2) | field(thirds, g, 1, 2),
                   {unit * (byte_at(scales, at) - 32), unit * (byte_at(scales, at + 1) - 32)}});
    }
  }
};

template <>
struct Format<Q4_K> {  // head[16], nibbles[128]
  using Group = QuantGroup<4, 0, 1, true>;
  static INLINE void unpack(Block block, auto use) {
    const SixBitScales head(block.quad(0));
    Bytes low;
    EACH (g, 8) {
      if (g % 2 == 0) low = block.bytes(16 + 16 * g);
      use(g, Group{field(low, g % 2 * 4, 4), {head.scale(g)}, {head.minimum(g)}});
    }
  }
};

template <>
struct Format<Q5_K> {  // head[16], fifth bits[32], nibbles[128]
  using Group = QuantGroup<5, 0, 1, true>;
  static INLINE void unpack(Block block, auto use) {
    const SixBitScales head(block.quad(0));
    const Bytes fifths = block.bytes(16);
    Bytes low;
    EACH (g, 8) {
      if (g % 2 == 0) low = block.bytes(48 + 16 * g);
      use(g, Group{field(low, g % 2 * 4, 4) | field(fifths, g, 1, 4), {head.scale(g)}, {head.minimum(g)}});
    }
  }
};

template <>
struct Format<Q6_K> {  // nibbles[128], high bit pairs[64], signed scales[16], half scale unit
  using Group = QuantGroup<6, 32, 2>;
  static INLINE void unpack(Block block, auto use) {
    const Quad scales = block.quad(192);
    const Floats unit = high_half(block.quad(194).words[3]);
    Bytes low[2], high;
    EACH (g, 8) {
      if (g % 4 == 0) high = block.bytes(128 + 8 * g);
      if (g % 4 < 2) low[g % 2] = block.bytes(g / 4 * 64 + g % 2 * 32);
      const int at = g % 2 * 2;
      use(g,
          Group{field(low[g % 2], g % 4 / 2 * 4, 4) | field(high, g % 4 * 2, 2, 4),
                {unit * signed_byte_at(scales.words[g / 2], at), unit * signed_byte_at(scales.words[g / 2], at + 1)}});
    }
  }
};

template <>
struct Format<IQ4_NL> {  // half scale, nibbles[16]
  using Group = QuantGroup<8, kByteZero>;
  static INLINE void unpack(Block block, auto use) {
    use(0, Group{nonlinear_levels(nibbles(block.quad(2))), {low_half(block.quad(0).words[0])}});
  }
};

template <>
struct Format<IQ4_XS> {  // half scale unit, high bit pairs of the scales[2], their low nibbles[4], nibbles[128]
  using Group = QuantGroup<8, kByteZero>;
  static INLINE void unpack(Block block, auto use) {
    const Quad head = block.quad(0);
    const Floats unit = low_half(head.words[0]);
    for (int g = 0; g < 8; g++) {
      const Words scale = (head.words[1] >> 4 * g & 15) | (head.words[0] >> (16 + 2 * g) & 3) << 4;
      use(g, Group{nonlinear_levels(nibbles(block.quad(8 + 16 * g))), {unit * to_floats(Ints(scale) - 32)}});
    }
  }
};

template <>
struct Format<Q2_0> {  // half scale, bit pairs[16] with four neighbouring weights in a byte
  using Group = QuantGroup<2, 1>;
  static INLINE void unpack(Block block, auto use) {
    const Floats scale = low_half(block.quad(0).words[0]);
    const Quad pairs = block.quad(2);
    EACH (g, 2) {
      const auto four_weights = [&](int i) INLINED {
        const Words byte = pairs.words[2 * g + i / 4] >> i % 4 * 8 & 255, halves = byte | byte << 12;
        return field(halves | halves << 6, 0, 2);
      };
      use(g, Group{each_word(four_weights), {scale}});
    }
  }
};

template <>
struct Format<MXFP4> {  // the scale's exponent, nibbles[16] that are floats of 4 bits
  using Group = QuantGroup<5, 16>;
  static INLINE void unpack(Block block, auto use) {
    // 16 plus twice each float, which makes it whole.
    static constexpr int8_t kLevels[16] = {16, 17, 18, 19, 20, 22, 24, 28, 16, 15, 14, 13, 12, 10, 8, 4};
    const Bytes indices = nibbles(block.quad(1));
    const Floats scale = Floats((block.quad(0).words[0] & 255) << 23) * 0.5f;
    use(0, Group{each_word([&](int i) INLINED { return look_up(kLevels, indices.words[i]); }), {scale}});
  }
};

}  // namespace
}  // namespace aiglab

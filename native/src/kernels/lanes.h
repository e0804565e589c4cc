// Vectors of AIGLAB_LANES lanes of 32 bits, and what can be said of them on any instruction set.
// The file that defines AIGLAB_LANES adds the rest: scalar.cpp has the list, with each one's meaning.
#pragma once

#include "kernels/kernels.h"

// Arrays of vectors stay in registers only if their loops are unrolled and their functions inlined.
#define UNROLL _Pragma("GCC unroll 16")
#define EACH(index, count) UNROLL for (int index = 0; index < count; index++)
#define ROLLED _Pragma("GCC unroll 1")
#ifdef AIGLAB_SANITIZED  // with a check on every load, such long functions take minutes to compile
#define INLINED
#else
#define INLINED __attribute__((always_inline))
#endif
#define INLINE inline INLINED
// A loop that needs every register gets a function of its own.
#define APART __attribute__((noinline))

namespace aiglab {
namespace {

constexpr int kLanes = AIGLAB_LANES;

typedef float Floats __attribute__((vector_size(4 * kLanes)));
typedef int32_t Ints __attribute__((vector_size(4 * kLanes)));
typedef uint32_t Words __attribute__((vector_size(4 * kLanes)));
typedef uint8_t Octets __attribute__((vector_size(4 * kLanes)));

// 16 bytes of each of kLanes rows of weights: lane r of words[i] is the i-th word of row r.
struct Quad {
  Words words[4];
};

// Runs of weights, which a block names by their index. codebooks.h has the layout.
template <int Size>
struct alignas(64) Codebook {
  uint16_t entries[Size];
  int8_t magnitudes[8];
};

template <class T>
INLINE T load(const void* from) {
  T value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

// The same pointer, of which the compiler knows nothing. In a long unrolled loop, it would otherwise keep a register
// for each address that it can derive, and run out of them.
template <class T>
INLINE T* opaque(T* pointer) {
  __asm__("" : "+r"(pointer));
  return pointer;
}

INLINE Ints opaque(Ints values) {
#if defined(__x86_64__) && AIGLAB_LANES > 1
  __asm__("" : "+v"(values));
#endif
  return values;
}

INLINE void store(float* to, Floats values) { __builtin_memcpy(to, &values, sizeof values); }
INLINE Floats splat(float value) { return value - Floats{}; }
INLINE Ints splat(int32_t value) { return value - Ints{}; }
INLINE Floats to_floats(Ints values) { return __builtin_convertvector(values, Floats); }

// `look_up_halves`, for instruction sets that have no faster way than plain loads.
template <int Size, int Count>
INLINE void look_up_one_by_one(const Codebook<Size>& book, Words (&words)[Count]) {
  ROLLED for (Words& word : words) {
    char* const bytes = reinterpret_cast<char*>(&word);
    EACH (lane, kLanes) {
      const uint32_t two = load<uint32_t>(bytes + 4 * lane);
      uint32_t found = book.entries[two & 0xffff] | uint32_t(book.entries[two >> 16]) << 16;
      __asm__("" : "+r"(found));  // or the compiler moves each entry through a vector
      __builtin_memcpy(bytes + 4 * lane, &found, 4);
    }
  }
}

constexpr size_t kPage = 4096;
enum Cache { kSecondLevel = 2, kFirstLevel = 3 };

// The address need not exist.
template <Cache Level>
INLINE void prefetch(const void* base, size_t bytes_ahead) {
  __builtin_prefetch(reinterpret_cast<const void*>(uintptr_t(base) + bytes_ahead), 0, Level);
}

template <class T>
INLINE T larger(T a, T b) {
  return a > b ? a : b;
}

template <class T>
constexpr INLINE T smaller(T a, T b) {
  return a < b ? a : b;
}

}  // namespace
}  // namespace aiglab

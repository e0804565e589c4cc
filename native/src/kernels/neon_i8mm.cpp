// NEON with matrix products of bytes: Graviton 3, Apple M2 and later. Its results are those of neon-dotprod.
#ifdef __aarch64__
#include "kernels/neon.h"

constexpr aiglab::Kernels aiglab::kNeonI8mmKernels = kernels_named("neon-i8mm");
#endif

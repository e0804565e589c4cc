// NEON with dot products: Apple M1, Graviton 2, Raspberry Pi 5 and later.
#ifdef __aarch64__
#include "kernels/neon.h"

constexpr aiglab::Kernels aiglab::kNeonDotprodKernels = kernels_named("neon-dotprod");
#endif

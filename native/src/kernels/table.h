// Every kernel, for the instruction set whose file includes this one.
#pragma once

#include "kernels/attend.h"
#include "kernels/elementwise.h"
#include "kernels/multiply.h"
#include "kernels/recur.h"

namespace aiglab {
namespace {

template <int Type = 0>
constexpr Kernels kernels_named(const char* name) {
  if constexpr (Type == kWeightTypes) {
    return {name,
            {},
            pack,
            attend,
            merge,
            convolve,
            delta_rule,
            rms_norm,
            {swiglu, geglu, clamped_swiglu},
            soft_cap,
            gate,
            add,
            to_halves,
            argmax,
            sum_of_exp,
            sum_of_exp_times_excess};
  } else {
    Kernels kernels = kernels_named<Type + 1>(name);
    kernels.multiply[Type] = Product<WeightType(Type)>::multiply;
    return kernels;
  }
}

}  // namespace
}  // namespace aiglab

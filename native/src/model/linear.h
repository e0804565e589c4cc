// Matrix products over a batch, shared among threads a tile at a time. `input.stride` is the number of rows.
#pragma once

#include <initializer_list>

#include "model/batch.h"

namespace aiglab {

// The matrices' results, side by side.
void project(const Compute& compute, std::initializer_list<const Matrix*> matrices, const Columns& input, Table out);

// out += matrix . input
void project_and_add(const Compute& compute, const Matrix& matrix, const Columns& input, Table out);

// out = activation(gate . input, up . input), packed for the next product.
void project_gated(const Compute& compute, Activation activation, const FeedForwardWeights& weights,
                   const Columns& input, const Columns& out);

// out = down . activation(gate . input, up . input)
struct GatedJob {
  Matrix gate, up, down;
  const float* biases[kExpertMatrices];  // of each of those, or null
  Columns input, hidden;
  Table out;
};
// Jobs of one shape, each too small to be worth sharing by itself.
void run_gated(const Compute& compute, Activation activation, std::span<const GatedJob> jobs);

}  // namespace aiglab

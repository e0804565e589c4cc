// What one layer takes in from a table of n-grams. The table is too large for memory, so its rows are read from the
// file.
//
// Each head hashes the last few tokens to a row. Together those rows give a value, which every stream takes through a
// gate of its own, and again through a convolution over earlier positions.
#pragma once

#include "model/batch.h"

namespace aiglab {

class Ngrams {
 public:
  static uint64_t state_bytes(const Model& model, const Capacity& capacity);
  Ngrams(const Model& model, const Capacity& capacity, Compute compute, const Scratch& scratch);

  // Adds to `scratch.residual`. Refuses if the table cannot be read.
  void add(Rows rows);
  // As Recurrence::restore.
  void restore(int sequence, int checkpoint);

 private:
  void look_up(Rows rows);
  uint64_t table_row(const Row& row, int head) const;
  void read_row(uint64_t index, float* out) const;
  void gate_stream(int row, int at) const;
  void convolve_stream(Rows rows, int at) const;
  Table ring_of(int sequence, int checkpoint) const;

  const Model& model_;
  const NgramShape& shape_;
  const NgramWeights& weights_;
  const Compute compute_;
  const Scratch& scratch_;
  const int context_, copies_;
  const int ring_rows_;        // enough to convolve after any rejection
  Mapping rings_;              // [sequences][the present, then checkpoints][position % ring_rows][residual_width]
  std::vector<Token> tokens_;  // [sequences][context]
  const std::vector<float> zeros_;
};

}  // namespace aiglab

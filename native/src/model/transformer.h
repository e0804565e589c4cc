// The forward pass: rows of (sequence, position, token) in, logits out. It allocates nothing.
#pragma once

#include "model/attention.h"

namespace aiglab {

class Transformer {
 public:
  static uint64_t scratch_bytes(const Model& model, const Capacity& capacity);
  Transformer(const Model& model, const Capacity& capacity, Compute compute);

  // Every earlier position of a row's sequence must have passed through. Later ones are simply forgotten, which is all
  // that a rejected draft or a reused prefix needs.
  void forward(Rows rows);

  // The logits of the last pass's `index`-th row among those that wanted them.
  std::span<float> logits(int index) const { return {logits_[index], size_t(model_.vocabulary)}; }

  // For when a long prompt has passed, and small passes follow.
  void give_back_scratch() { scratch_memory_.give_back(); }

 private:
  void embed(Rows rows);
  Columns normalized(const std::vector<float>& weights, int rows);
  Columns packed_staging(int width, int rows);
  Rows keep_wanted(Rows rows);
  void feed_forward(const FeedForwardWeights& weights, int rows);

  const Model& model_;
  const Compute compute_;
  Mapping scratch_memory_, logit_memory_;
  const Scratch scratch_;
  const Table logits_;  // [logit_rows][vocabulary]
  Attention attention_;
  std::vector<Row> wanted_;
};

}  // namespace aiglab

// The forward pass: rows of (sequence, position, token) in, logits out. It allocates nothing.
#pragma once

#include "experts/mixture.h"
#include "model/attention.h"

namespace aiglab {

class Transformer {
 public:
  static uint64_t scratch_bytes(const Model& model, const Capacity& capacity);
  Transformer(const Model& model, const Capacity& capacity, Compute compute, ExpertStream* stream);

  // Every earlier position of a row's sequence must have passed through. Later ones are simply forgotten, which is all
  // that a rejected draft or a reused prefix needs. With experts, it refuses if they could not be read.
  ExpertCounts forward(Rows rows);

  // The logits of the last pass's `index`-th row among those that wanted them.
  std::span<float> logits(int index) const { return {logits_[index], size_t(model_.vocabulary)}; }

  std::span<const uint64_t> expert_usage() const { return mixture_.usage(); }

  // For when a long prompt has passed, and small passes follow.
  void give_back_scratch() { scratch_memory_.give_back(); }

 private:
  void run_layers(Rows rows);
  void embed(Rows rows);
  Columns normalized(const std::vector<float>& weights, int rows);
  Columns packed_staging(int width, int rows);
  Rows keep_wanted(Rows rows);
  void feed_forward(const FeedForwardWeights& weights, int rows);
  void mix_experts(size_t layer, Rows rows);

  const Model& model_;
  const Compute compute_;
  Mapping scratch_memory_, logit_memory_;
  const Scratch scratch_;
  const Table logits_;  // [logit_rows][vocabulary]
  Attention attention_;
  Mixture mixture_;
  std::vector<Row> wanted_;
};

}  // namespace aiglab

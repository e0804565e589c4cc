// The forward pass: rows of (sequence, position, token) in, logits out. It allocates nothing.
#pragma once

#include "experts/mixture.h"
#include "model/attention.h"
#include "model/connections.h"
#include "model/ngrams.h"
#include "model/recurrence.h"

namespace aiglab {

class Transformer {
 public:
  static uint64_t scratch_bytes(const Model& model, const Capacity& capacity);
  Transformer(const Model& model, const Capacity& capacity, Compute compute, ExpertStream* stream);

  // Every earlier position of a row's sequence must have passed through, and later ones are forgotten. A recurrent
  // model can forget only its last window's drafts, or everything, unless it is restored to a checkpoint.
  // It refuses if experts or n-grams could not be read.
  ExpertCounts forward(Rows rows);
  void restore(int sequence, int checkpoint, int position);
  // A model with windows can go back only so far.
  bool can_resume(int sequence, int position) const { return attention_.cache().can_resume(sequence, position); }

  // A pass of the draft layer. Its row at a position holds the token that comes after, and guesses the one after that.
  // `source` is the row of the last pass that reached the position, or after a pass of this kind, that row's index
  // among those that wanted logits. If none wants them, the last pass's logits and states stay.
  ExpertCounts draft(Rows rows);

  // The logits of the last pass's `index`-th row among those that wanted them.
  std::span<float> logits(int index) const { return {logits_[index], size_t(model_.vocabulary)}; }
  // What the output matrix multiplied to give those logits.
  std::span<const float> final_state(int index) const { return {scratch_.staging[index], size_t(model_.width)}; }

  std::span<const uint64_t> expert_usage() const { return mixture_.usage(); }

  // For when a long prompt has passed, and small passes follow.
  void give_back_scratch() { scratch_memory_.give_back(); }

 private:
  void embed_layer_inputs(Rows rows);
  Rows run_layer(const Layer& layer, Rows rows);
  Rows run_mixer(const Layer& layer, Rows rows);
  Rows keep_wanted(Rows rows, std::initializer_list<Table> tables);
  void feed_forward(const Layer& layer, Rows rows);
  Columns dense_hidden(const Layer& layer, int rows);
  void add_experts(const Layer& layer, Rows rows, Table sums);
  void take_layer_input(const Layer& layer, int rows);
  void add_product(const Matrix& matrix, const Columns& input, const std::vector<float>& norm);
  void add_normalized(Table values, const std::vector<float>& norm, int rows, Table into);
  void finish(Rows rows, const FinalWeights& last, const Matrix& output);
  Columns block_input(const std::vector<float>& norm, const ConnectionWeights& connection, int rows);
  Columns normalized(const std::vector<float>& weights, int rows);
  Columns packed(Table values, int width, int rows);

  const Model& model_;
  const Compute compute_;
  const int last_remembering_;  // the last layer that keeps anything of a row
  Mapping scratch_memory_, logit_memory_;
  const Scratch scratch_;
  const Table logits_;  // [logit_rows][vocabulary]
  Attention attention_;
  Recurrence recurrence_;
  Ngrams ngrams_;
  const Connections connections_;
  Mixture mixture_;
  std::vector<Row> wanted_;
};

}  // namespace aiglab

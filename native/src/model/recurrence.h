// A hybrid's recurrent layers, and their state.
//
// A state cannot forget a token, so a draft never enters it. A window's drafts run on a copy, and wait in a journal.
// The sequence's next position tells how many of them were accepted, and those are then run again, into the state.
// To go further back takes a checkpoint.
#pragma once

#include "model/batch.h"

namespace aiglab {

class Recurrence {
 public:
  static uint64_t state_bytes(const Model& model, const Capacity& capacity);
  Recurrence(const Model& model, const Capacity& capacity, Compute compute, const Scratch& scratch);

  // Once a pass, before its layers.
  void prepare(Rows rows);
  // From the projections in `scratch.qkv` to `scratch.staging`.
  void mix(const Layer& layer, Rows rows);
  // Goes back to where a row saved this checkpoint, `position` tokens into the sequence.
  void restore(int sequence, int checkpoint, int position);

 private:
  class Task;

  struct Run {
    int first, certain, drafts;  // rows of one sequence
    int accepted;                // of the drafts in its journal
  };

  // Sizes, in floats.
  struct Layout {
    Layout(const Model& model, const Capacity& capacity);

    int recent_rows;  // enough to convolve after any rejection
    size_t states;    // [value_heads][head_dim * head_dim]
    size_t layer;     // the states, then [position % recent_rows][channels] as they were before the convolution
    size_t copy;      // [layers] of those
    size_t journal;   // [window - 1] rows of `scratch.qkv`
    size_t sequence;  // the present copy, one for each checkpoint, and [layers] journals
  };

  float* copy_of(int sequence, int checkpoint) const;

  const Model& model_;
  const Compute compute_;
  const Scratch& scratch_;
  const Layout layout_;
  const int checkpoints_;
  Mapping memory_;
  std::vector<float> query_scale_, key_scale_;  // weights that turn an RMS norm into the norms that the rule needs
  std::vector<int> absorbed_;                   // [sequences]: tokens that are in the state
  std::vector<Run> runs_;
};

}  // namespace aiglab

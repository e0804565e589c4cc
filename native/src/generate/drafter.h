// Guesses at the next tokens. The model checks every guess, so drafting changes speed and never output.
#pragma once

#include "generate/schedule.h"
#include "generate/slot.h"
#include "model/transformer.h"

namespace aiglab {

class Drafter {
 public:
  Drafter(const Model& model, const Schedule& schedule, const Kernels& kernels, Transformer& transformer,
          Sampler& sampler, Listener& listener);

  // Straight after a pass, so that it counts as prefill: has the draft layer read the prompts that were in it.
  void read_prompts(std::span<const Slot> slots, Rows pass);
  // After a pass and its sampling, gives each slot that had rows in it the drafts for its next window: from a script,
  // or else a suffix match, or else the draft layer. That layer reads every token that was kept, whoever drafts.
  void draft(std::span<Slot> slots, Rows pass);

 private:
  size_t room_in(const Slot& slot) const;
  void follow_script(Slot& slot) const;
  void match_suffix(Slot& slot) const;
  void run_layer(std::span<Slot> slots);
  bool guess(Slot& slot, std::span<float> logits);

  const Model& model_;
  const Schedule& schedule_;
  const Kernels& kernels_;
  Transformer& transformer_;
  Sampler& sampler_;
  Listener& listener_;
  std::vector<Row> rows_;
  std::vector<Token> history_;
};

}  // namespace aiglab

// Turns requests into forward passes. Each pass holds one window of every slot that is generating (its last token and
// any drafts), and up to one chunk of the prompts that are being read.
#pragma once

#include "generate/drafter.h"

namespace aiglab {

// Refuses tokens that the model does not have.
void check_tokens(std::span<const Token> tokens, const Model& model);
// Refuses a request that does not fit: a prompt is never cut.
void check_request(const Request& request, const Model& model, int context);

class Scheduler {
 public:
  Scheduler(const Model& model, const Schedule& schedule, Compute compute, Listener& listener,
            ExpertStream* stream = nullptr);

  void submit(Request request);
  void cancel(int64_t id);
  bool is_busy() const;
  // One forward pass, and the drafts for the next.
  void step();

 private:
  size_t reusable(const Slot& slot, const Request& request) const;
  Slot* choose_slot(const Request& request);
  void admit(Slot& slot, Request request);
  void gather_rows();
  void add_window(Slot& slot);
  void add_chunk(Slot& slot, size_t& budget);
  void harvest(Slot& slot, double pass_ms);
  void emit(Slot& slot, Rows window, int first_logits, double pass_ms);
  void complete(Slot& slot);
  void fail(Slot& slot, const Refusal& refusal);
  void fail_pass(const Refusal& refusal);

  const Model& model_;
  const Schedule schedule_;
  Listener& listener_;
  Transformer transformer_;
  Sampler sampler_;
  Drafter drafter_;
  std::vector<Slot> slots_;
  std::vector<Request> waiting_;
  std::vector<Row> rows_;
  bool holds_prompt_scratch_ = false;
};

}  // namespace aiglab

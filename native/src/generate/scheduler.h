// Turns requests into forward passes. Each pass holds one window of every slot that is generating (its last token and
// any drafts), and up to one chunk of the prompts that are being read.
#pragma once

#include "generate/drafter.h"
#include "generate/sampler.h"
#include "model/transformer.h"

namespace aiglab {

struct Request {
  int64_t id = 0;
  std::vector<Token> prompt, stop_tokens;
  int max_tokens = 0;
  bool reuse_prefix = false;
  Sampling sampling;
};

struct Outcome {
  bool stopped = false;  // by a stop token, and not by `max_tokens`
  int prompt_tokens = 0, cached_tokens = 0, completion_tokens = 0;
  double prefill_ms = 0;  // from getting a slot to the first token
  double decode_ms = 0;   // from the first token to the last
  int rounds = 0, drafted = 0, accepted = 0;
  ExpertCounts prefill_experts{}, decode_experts{};  // of every pass that the request had a part in
};

class Listener {
 public:
  virtual ~Listener() = default;
  virtual void on_tokens(int64_t id, std::span<const Token> tokens) = 0;
  virtual void on_done(int64_t id, const Outcome& outcome) = 0;
  virtual void on_refused(int64_t id, const Refusal& refusal) = 0;
  // Before penalties, in the order of their positions. Those of rejected drafts are left out.
  virtual void on_logits(std::span<const float>) {}
};

struct Schedule {
  int slots = 1, context = 0;
  int chunk = 0;               // prompt tokens in one pass
  int window = 1;              // one real token and its drafts
  bool prompt_logits = false;  // also of the prompt's positions before the last
  bool trace = false;
  std::string profile_to_write{};  // anew after each request

  Capacity capacity() const;
};

// Refuses tokens that the model does not have.
void check_tokens(std::span<const Token> tokens, const Model& model);
// Refuses a request that does not fit: a prompt is never cut.
void check_request(const Request& request, const Model& model, int context);

class Scheduler {
 public:
  Scheduler(const Model& model, const Schedule& schedule, Compute compute, const Drafter& drafter, Listener& listener,
            ExpertStream* stream = nullptr);

  void submit(Request request);
  void cancel(int64_t id);
  bool is_busy() const;
  // One forward pass.
  void step();

 private:
  struct Slot {
    std::vector<Token> tokens;  // the prompt and what followed
    size_t cached = 0;          // how many of them are in the KV cache
    std::optional<Request> request;
    Outcome outcome;
    double started_ms = 0;
    size_t first_row = 0, row_count = 0;  // its part of the current pass

    bool is_generating() const { return request && outcome.completion_tokens > 0; }
  };

  Slot* choose_slot(const Request& request);
  void admit(Slot& slot, Request request);
  void add_window(Slot& slot);
  void add_chunk(Slot& slot, size_t& budget);
  void add_rows(Slot& slot, std::span<const Token> tokens, bool all_want_logits);
  void harvest(Slot& slot, double pass_ms);
  void emit(Slot& slot, Rows window, int first_logits);
  void complete(Slot& slot);
  void fail(Slot& slot, const Refusal& refusal);

  const Model& model_;
  const Schedule schedule_;
  const Drafter& drafter_;
  Listener& listener_;
  Transformer transformer_;
  Sampler sampler_;
  std::vector<Slot> slots_;
  std::vector<Request> waiting_;
  std::vector<Row> rows_;
  std::vector<Token> window_;
  bool holds_prompt_scratch_ = false;
};

}  // namespace aiglab

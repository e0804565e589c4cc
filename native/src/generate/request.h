// What goes into the scheduler and comes out of it.
#pragma once

#include <array>

#include "experts/stream_data.h"
#include "generate/sampler.h"

namespace aiglab {

constexpr int kWidestWindow = 64;

struct Request {
  int64_t id = 0;
  std::vector<Token> prompt, stop_tokens;
  int max_tokens = 0;
  bool reuse_prefix = false;
  Sampling sampling;
};

enum DraftSource { kBySuffix, kByLayer, kByScript, kDraftSources };
constexpr const char* kDraftSourceNames[kDraftSources] = {"suffix", "layer", "script"};

// A round is one window: a real token, and the drafts of at most one source.
struct DraftCounts {
  struct Tally {
    int drafted = 0, accepted = 0;
  };
  struct Time {
    int rounds = 0;
    double ms = 0;  // of their forward passes, with whatever other requests had in them
  };

  // Drafts from a stop token on are in the window but not in `drafts`: right or wrong, they could gain nothing.
  void add_round(DraftSource source, int window_size, Tally drafts, double pass_ms);

  int rounds = 0;
  Tally all;
  std::array<Tally, kDraftSources> by_source{};
  std::array<Tally, kWidestWindow> by_position{};  // from the first draft
  std::array<Time, kWidestWindow> by_drafts{};     // one less than the window's size
  double drafting_ms = 0;
};

inline void DraftCounts::add_round(DraftSource source, int window_size, Tally drafts, double pass_ms) {
  rounds++;
  by_drafts[window_size - 1].rounds++;
  by_drafts[window_size - 1].ms += pass_ms;
  for (int position = 0; position < drafts.drafted; position++) {
    for (Tally* tally : {&all, &by_source[source], &by_position[position]}) {
      tally->drafted++;
      tally->accepted += position < drafts.accepted;
    }
  }
}

struct Outcome {
  bool stopped = false;  // by a stop token, and not by `max_tokens`
  int prompt_tokens = 0, cached_tokens = 0, completion_tokens = 0;
  double prefill_ms = 0;  // from getting a slot to the first token
  double decode_ms = 0;   // from the first token to the last
  DraftCounts drafts{};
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
  // Before penalties, for each guess of the draft layer.
  virtual void on_draft_logits(std::span<const float>) {}
};

}  // namespace aiglab

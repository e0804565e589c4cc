// One sequence of the model's memory, and the request that is using it.
#pragma once

#include "generate/prefix.h"
#include "generate/request.h"

namespace aiglab {

struct Slot {
  int sequence = 0;
  std::vector<Token> tokens;  // the prompt and what followed
  size_t cached = 0;          // how many of them the model remembers
  Checkpoints checkpoints;

  std::optional<Request> request;
  Outcome outcome;
  double started_ms = 0;

  size_t first_row = 0, row_count = 0;  // its part of the current pass
  std::vector<Token> drafts;            // for its next window
  DraftSource source = kBySuffix;

  bool is_generating() const { return request && outcome.completion_tokens > 0; }
};

}  // namespace aiglab

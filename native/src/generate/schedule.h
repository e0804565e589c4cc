// How the scheduler works, as fixed at the start.
#pragma once

#include <algorithm>

#include "generate/prefix.h"
#include "model/batch.h"

namespace aiglab {

struct Schedule {
  int slots = 1, context = 0;
  int chunk = 0;                   // prompt tokens in one pass
  bool keeps_checkpoints = false;  // of a recurrent state, and more of a window, for later requests
  bool prompt_logits = false;      // also of the prompt's positions before the last
  bool trace = false;
  std::string profile_to_write{};  // anew after each request
  uint64_t reference_bytes = 0;    // what scoring holds of a reference model

  int window = 1;               // one real token and its drafts
  int shortest_match = 0;       // that may draft; with 0, none may
  std::vector<Token> script{};  // taken as the output, it drafts for as long as it lasts
  float least_confidence = 0;   // of the draft layer in a draft

  Capacity capacity() const {
    const int windows = slots * window, prompt_rows = std::min(chunk, slots * context);
    const int checkpoints = keeps_checkpoints ? Checkpoints::kCount : 0;
    return {slots, context, windows + prompt_rows, windows + (prompt_logits ? prompt_rows : 0), window, checkpoints};
  }
};

}  // namespace aiglab

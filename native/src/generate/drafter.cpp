#include "generate/drafter.h"

namespace aiglab {

size_t SuffixDrafter::draft(std::span<const Token> history, std::span<Token> drafts) const {
  // The longest match wins, and the latest among equals. Past a point, a longer one predicts no better.
  const size_t size = history.size(), long_enough = shortest_match_ + 16;
  size_t best_length = 0, best_end = 0;
  for (size_t end = size - 1; end > 0 && best_length < long_enough; end--) {
    size_t length = 0;
    while (length < end && length < long_enough && history[end - 1 - length] == history[size - 1 - length]) length++;
    if (length > best_length) {
      best_length = length;
      best_end = end;
    }
  }
  if (best_length < shortest_match_) return 0;
  // A match that runs into the present is a loop, and goes round again.
  for (size_t i = 0; i < drafts.size(); i++) drafts[i] = history[best_end + i % (size - best_end)];
  return drafts.size();
}

size_t ScriptedDrafter::draft(std::span<const Token> history, std::span<Token> drafts) const {
  size_t count = 0;
  for (size_t at = history.size() - prompt_size_; at < script_.size() && count < drafts.size(); at++)
    drafts[count++] = script_[at];
  return count;
}

}  // namespace aiglab

#include "generate/drafter.h"

namespace aiglab {

Drafter::Drafter(const Model& model, const Schedule& schedule, const Kernels& kernels, Transformer& transformer,
                 Sampler& sampler, Listener& listener)
    : model_(model),
      schedule_(schedule),
      kernels_(kernels),
      transformer_(transformer),
      sampler_(sampler),
      listener_(listener) {
  rows_.reserve(schedule.capacity().rows);
  history_.reserve(model.draft ? schedule.context : 0);
}

void Drafter::read_prompts(std::span<const Slot> slots, Rows pass) {
  if (!model_.draft) return;
  rows_.clear();
  for (int source = 0; source < int(pass.size()); source++) {
    const Row& row = pass[source];
    const std::vector<Token>& tokens = slots[row.sequence].tokens;
    if (row.is_prompt && size_t(row.position + 1) < tokens.size())
      rows_.push_back({row.sequence, row.position, tokens[row.position + 1], false, true, kNoCheckpoint, source});
  }
  if (!rows_.empty()) transformer_.draft(rows_);
}

void Drafter::draft(std::span<Slot> slots, Rows pass) {
  if (schedule_.window == 1) return;
  const double started_ms = monotonic_ms();
  rows_.clear();
  for (Slot& slot : slots) {
    if (slot.row_count == 0) continue;
    slot.drafts.clear();
    if (room_in(slot)) follow_script(slot);
    if (room_in(slot) && slot.drafts.empty() && schedule_.shortest_match) match_suffix(slot);
    if (!model_.draft) continue;
    const bool guesses = room_in(slot) && slot.drafts.empty();
    if (guesses) slot.source = kByLayer;
    for (size_t source = slot.first_row; source < slot.first_row + slot.row_count; source++) {
      const size_t next = pass[source].position + 1;
      if (next < size_t(slot.outcome.prompt_tokens) || next > slot.cached) continue;
      rows_.push_back({slot.sequence, int(next - 1), slot.tokens[next], guesses && next == slot.cached, false,
                       kNoCheckpoint, int(source)});
    }
  }
  while (!rows_.empty()) run_layer(slots);
  const double elapsed_ms = monotonic_ms() - started_ms;
  for (Slot& slot : slots)
    if (slot.is_generating()) slot.outcome.drafts.drafting_ms += elapsed_ms;
}

// How many drafts its next window may hold.
size_t Drafter::room_in(const Slot& slot) const {
  if (!slot.is_generating()) return 0;
  return std::min(schedule_.window, slot.request->max_tokens - slot.outcome.completion_tokens) - 1;
}

void Drafter::follow_script(Slot& slot) const {
  slot.source = kByScript;
  for (size_t at = slot.outcome.completion_tokens; at < schedule_.script.size() && slot.drafts.size() < room_in(slot);)
    slot.drafts.push_back(schedule_.script[at++]);
}

// Finds where the text's ending has occurred before, and proposes what came next there.
void Drafter::match_suffix(Slot& slot) const {
  // The longest match wins, and the latest among equals. Past a point, a longer one predicts no better.
  const std::vector<Token>& history = slot.tokens;
  const size_t size = history.size(), long_enough = schedule_.shortest_match + 16;
  size_t best_length = 0, best_end = 0;
  for (size_t end = size - 1; end > 0 && best_length < long_enough; end--) {
    size_t length = 0;
    while (length < end && length < long_enough && history[end - 1 - length] == history[size - 1 - length]) length++;
    if (length > best_length) {
      best_length = length;
      best_end = end;
    }
  }
  if (best_length < size_t(schedule_.shortest_match)) return;
  slot.source = kBySuffix;
  // A match that runs into the present is a loop, and goes round again.
  for (size_t i = 0; i < room_in(slot); i++) slot.drafts.push_back(history[best_end + i % (size - best_end)]);
}

// Leaves in `rows_` the guesses from which the layer goes on.
void Drafter::run_layer(std::span<Slot> slots) {
  ExpertCounts counts = transformer_.draft(rows_);
  counts.passes = 0;  // its reads belong to the window that it drafts
  size_t going_on = 0;
  int index = 0;
  for (const Row& row : rows_) {
    if (!row.wants_logits) continue;
    Slot& slot = slots[row.sequence];
    slot.outcome.decode_experts += counts;
    if (guess(slot, transformer_.logits(index)) && slot.drafts.size() < room_in(slot))
      rows_[going_on++] = {row.sequence, row.position + 1, slot.drafts.back(), true, false, kNoCheckpoint, index};
    index++;
  }
  rows_.resize(going_on);
}

// Drafts the likeliest token under the request's penalties, if the layer is sure enough of it.
bool Drafter::guess(Slot& slot, std::span<float> logits) {
  listener_.on_draft_logits(logits);
  history_ = slot.tokens;
  history_.insert(history_.end(), slot.drafts.begin(), slot.drafts.end());
  Sampling greedy = slot.request->sampling;
  greedy.temperature = 0;
  const std::optional<Token> token = sampler_.sample(logits, history_, greedy);
  if (!token) throw bad_model(format("The draft layer's logits for position %zu are not finite.", history_.size()));
  const float confidence = 1 / kernels_.sum_of_exp(logits.data(), logits.size(), logits[*token]);
  const bool is_sure = confidence >= schedule_.least_confidence;
  if (schedule_.trace) {
    log(format("draft slot %d pos %zu, guess %zu: token %d, confidence %.4f%s", slot.sequence, history_.size(),
               slot.drafts.size() + 1, *token, confidence, is_sure ? "" : ", withheld"));
  }
  if (is_sure) slot.drafts.push_back(*token);
  return is_sure;
}

}  // namespace aiglab

#include "generate/scheduler.h"

#include <algorithm>

#include "experts/profile.h"

namespace aiglab {
namespace {

size_t shared_prefix(std::span<const Token> a, std::span<const Token> b) {
  return std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
}

std::string describe_top_two(std::span<const float> logits) {
  int top = logits[1] > logits[0], second = !top;
  for (int token = 2; token < int(logits.size()); token++) {
    if (logits[token] > logits[second]) second = token;
    if (logits[second] > logits[top]) std::swap(top, second);
  }
  return format(" (top %d %.4f, 2nd %d %.4f, margin %.4f)", top, logits[top], second, logits[second],
                logits[top] - logits[second]);
}

}  // namespace

void check_tokens(std::span<const Token> tokens, const Model& model) {
  for (Token token : tokens)
    if (token >= model.vocabulary)
      throw bad_usage(format("Token %d is not in the model's vocabulary of %d.", token, model.vocabulary));
}

void check_request(const Request& request, const Model& model, int context) {
  if (request.prompt.empty() || request.max_tokens < 1)
    throw bad_usage("A request needs at least one token of prompt and one of output.");
  check_tokens(request.prompt, model);
  const size_t needed = request.prompt.size() + request.max_tokens;
  if (needed <= size_t(context)) return;
  throw Refusal{"prompt_too_long",
                format("A prompt of %zu tokens and %d of output do not fit in a context of %d.", request.prompt.size(),
                       request.max_tokens, context),
                format("Raise the context to %zu or more, or ask for less.", needed)};
}

Scheduler::Scheduler(const Model& model, const Schedule& schedule, Compute compute, Listener& listener,
                     ExpertStream* stream)
    : model_(model),
      schedule_(schedule),
      listener_(listener),
      transformer_(model, schedule.capacity(), compute, stream),
      sampler_(compute.kernels, model.vocabulary),
      drafter_(model, schedule_, compute.kernels, transformer_, sampler_, listener),
      slots_(schedule.slots) {
  rows_.reserve(schedule.capacity().rows);
  for (Slot& slot : slots_) {
    slot.sequence = &slot - slots_.data();
    slot.tokens.reserve(schedule.context);
    slot.drafts.reserve(schedule.window);
  }
}

void Scheduler::submit(Request request) {
  try {
    check_request(request, model_, schedule_.context);
    waiting_.push_back(std::move(request));
  } catch (const Refusal& refusal) {
    listener_.on_refused(request.id, refusal);
  }
}

void Scheduler::cancel(int64_t id) {
  std::erase_if(waiting_, [&](const Request& request) { return request.id == id; });
  for (Slot& slot : slots_)
    if (slot.request && slot.request->id == id) slot.request.reset();
}

bool Scheduler::is_busy() const {
  return !waiting_.empty() ||
         std::any_of(slots_.begin(), slots_.end(), [](const Slot& slot) { return !!slot.request; });
}

// How much of the prompt the slot need not read again. Its last token always runs, for its logits.
size_t Scheduler::reusable(const Slot& slot, const Request& request) const {
  if (!request.reuse_prefix) return 0;
  const size_t shared = shared_prefix(slot.tokens, request.prompt);
  if (model_.is_hybrid()) return slot.checkpoints.resume_point(slot.cached, shared);
  const size_t held = std::min({shared, slot.cached, request.prompt.size() - 1});
  return transformer_.can_resume(slot.sequence, held) ? held : 0;
}

// The idle slot that holds most of the prompt, unless that would throw away more than it saves. Else the stalest.
Slot* Scheduler::choose_slot(const Request& request) {
  Slot* chosen = nullptr;
  size_t most_saved = 0;
  for (Slot& slot : slots_) {
    if (slot.request) continue;
    size_t saved = reusable(slot, request);
    if (2 * saved < std::min(slot.cached, request.prompt.size())) saved = 0;
    if (!chosen || saved > most_saved || (saved == most_saved && slot.started_ms < chosen->started_ms)) {
      chosen = &slot;
      most_saved = saved;
    }
  }
  return chosen;
}

void Scheduler::admit(Slot& slot, Request request) {
  slot.started_ms = monotonic_ms();
  const size_t resumed = reusable(slot, request);
  if (const int checkpoint = slot.checkpoints.holder_of(resumed); checkpoint != kNoCheckpoint)
    transformer_.restore(slot.sequence, checkpoint, resumed);
  const size_t shared = request.reuse_prefix ? shared_prefix(slot.tokens, request.prompt) : 0;
  if (model_.is_hybrid() && schedule_.keeps_checkpoints) slot.checkpoints.plan(resumed, shared, request.prompt.size());
  slot.cached = resumed;
  slot.tokens.assign(request.prompt.begin(), request.prompt.end());
  slot.outcome = {.prompt_tokens = int(slot.tokens.size()), .cached_tokens = int(slot.cached)};
  slot.request = std::move(request);
}

void Scheduler::step() {
  for (Slot* slot; !waiting_.empty() && (slot = choose_slot(waiting_.front()));) {
    admit(*slot, std::move(waiting_.front()));
    waiting_.erase(waiting_.begin());
  }
  gather_rows();
  if (rows_.empty()) return;

  const double started_ms = monotonic_ms();
  ExpertCounts counts;
  double pass_ms;
  try {
    counts = transformer_.forward(rows_);
    pass_ms = monotonic_ms() - started_ms;
    drafter_.read_prompts(slots_, rows_);
  } catch (const Refusal& refusal) {
    return fail_pass(refusal);
  }
  bool reads_prompt = false;
  for (Slot& slot : slots_) {
    if (slot.row_count > 0) {
      (slot.is_generating() ? slot.outcome.decode_experts : slot.outcome.prefill_experts) += counts;
      harvest(slot, pass_ms);
    }
    reads_prompt |= slot.request && !slot.is_generating();
  }
  try {
    drafter_.draft(slots_, rows_);
  } catch (const Refusal& refusal) {
    fail_pass(refusal);
  }
  if (holds_prompt_scratch_ && !reads_prompt) {
    transformer_.give_back_scratch();
    holds_prompt_scratch_ = false;
  }
}

void Scheduler::gather_rows() {
  rows_.clear();
  for (Slot& slot : slots_) {
    slot.row_count = 0;
    if (slot.is_generating()) add_window(slot);
  }
  size_t budget = schedule_.chunk;
  while (budget > 0) {
    Slot* oldest = nullptr;
    for (Slot& slot : slots_)
      if (slot.request && slot.row_count == 0 && (!oldest || slot.started_ms < oldest->started_ms)) oldest = &slot;
    if (!oldest) break;
    add_chunk(*oldest, budget);
  }
  holds_prompt_scratch_ |= schedule_.chunk - budget > kFewRows;
}

void Scheduler::add_window(Slot& slot) {
  slot.first_row = rows_.size();
  slot.row_count = 1 + slot.drafts.size();
  int position = slot.cached;
  rows_.push_back({slot.sequence, position, slot.tokens.back(), true, false});
  for (Token draft : slot.drafts) rows_.push_back({slot.sequence, ++position, draft, true, false});
}

void Scheduler::add_chunk(Slot& slot, size_t& budget) {
  slot.first_row = rows_.size();
  slot.row_count = std::min(budget, slot.tokens.size() - slot.cached);
  budget -= slot.row_count;
  for (size_t at = slot.cached; at < slot.cached + slot.row_count; at++) {
    const bool wants_logits = schedule_.prompt_logits || at + 1 == slot.tokens.size();
    rows_.push_back({slot.sequence, int(at), slot.tokens[at], wants_logits, true, slot.checkpoints.take(at + 1)});
  }
}

void Scheduler::harvest(Slot& slot, double pass_ms) {
  const Rows rows = Rows(rows_).subspan(slot.first_row, slot.row_count);
  int logits =
      std::count_if(rows_.begin(), rows_.begin() + slot.first_row, [](const Row& row) { return row.wants_logits; });
  // The rows whose next token the prompt already gives.
  const size_t known = std::min(rows.size(), slot.tokens.size() - 1 - slot.cached);
  for (const Row& row : rows.first(known))
    if (row.wants_logits) listener_.on_logits(transformer_.logits(logits++));
  slot.cached += known;

  const Rows window = rows.subspan(known);
  const size_t size_before = slot.tokens.size();
  const char* kind = slot.is_generating() ? "window" : "prompt chunk";
  const std::string margin = schedule_.trace && !window.empty() ? describe_top_two(transformer_.logits(logits)) : "";
  if (!window.empty()) emit(slot, window, logits, pass_ms);
  if (!schedule_.trace) return;
  std::string line = format("%s slot %d pos %d, %zu rows", kind, rows[0].sequence, rows[0].position, rows.size());
  if (!window.empty()) line += format(", token %d ->", window[0].token);
  for (size_t i = size_before; i < slot.tokens.size(); i++) line += format(" %d", slot.tokens[i]);
  log(line + margin + format(": %.2f ms", pass_ms));
}

// Samples after each row of the window, for as long as the token sampled is the one that the next row drafted.
void Scheduler::emit(Slot& slot, Rows window, int first_logits, double pass_ms) {
  const Request& request = *slot.request;
  Outcome& outcome = slot.outcome;
  size_t count = 0;
  while (count < window.size() && !outcome.stopped && window[count].token == slot.tokens.back()) {
    const std::span<float> logits = transformer_.logits(first_logits + count);
    listener_.on_logits(logits);
    const std::optional<Token> token = sampler_.sample(logits, slot.tokens, request.sampling);
    if (!token) return fail(slot, bad_model(format("The model's logits at position %zu are not finite.", slot.cached)));
    slot.tokens.push_back(*token);
    slot.cached++;
    count++;
    outcome.stopped = std::count(request.stop_tokens.begin(), request.stop_tokens.end(), *token);
  }

  const double elapsed_ms = monotonic_ms() - slot.started_ms;
  if (outcome.completion_tokens == 0) {
    outcome.prefill_ms = elapsed_ms;
  } else {
    const int judged = outcome.stopped ? count - 1 : window.size() - 1;
    outcome.drafts.add_round(slot.source, window.size(), {judged, int(count - 1)}, pass_ms);
  }
  outcome.decode_ms = elapsed_ms - outcome.prefill_ms;
  outcome.completion_tokens += count;
  listener_.on_tokens(request.id, std::span(slot.tokens).last(count));
  if (outcome.stopped || outcome.completion_tokens == request.max_tokens) complete(slot);
}

void Scheduler::complete(Slot& slot) {
  try {
    if (!schedule_.profile_to_write.empty())
      write_profile(schedule_.profile_to_write, model_, transformer_.expert_usage());
  } catch (const Refusal& refusal) {
    return fail(slot, refusal);
  }
  listener_.on_done(slot.request->id, slot.outcome);
  slot.request.reset();
}

void Scheduler::fail(Slot& slot, const Refusal& refusal) {
  if (slot.request) listener_.on_refused(slot.request->id, refusal);
  slot.request.reset();
  slot.cached = 0;
  slot.checkpoints = {};
}

void Scheduler::fail_pass(const Refusal& refusal) {
  for (Slot& slot : slots_)
    if (slot.row_count > 0) fail(slot, refusal);
}

}  // namespace aiglab

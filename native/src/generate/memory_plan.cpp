#include "generate/memory_plan.h"

#include <cmath>

#include "base/text.h"
#include "model/transformer.h"

namespace aiglab {
namespace {

std::string mebibytes(uint64_t bytes) { return format("%.1f MiB", bytes / 1048576.0); }

// The largest context that fits, in whole spans, or 0.
int context_that_fits(const Model& model, Schedule schedule, const MemoryPlan& plan, uint64_t available) {
  int fits = 0;
  for (int too_many = spans_for(schedule.context); too_many - fits > 1;) {
    const int spans = (fits + too_many) / 2;
    schedule.context = spans * kSpan;
    (MemoryPlan(model, schedule, plan.program, plan.arena).total() <= available ? fits : too_many) = spans;
  }
  return fits * kSpan;
}

int slots_that_fit(const Model& model, Schedule schedule, const MemoryPlan& plan, uint64_t available) {
  while (schedule.slots > 0 && MemoryPlan(model, schedule, plan.program, plan.arena).total() > available)
    schedule.slots--;
  return schedule.slots;
}

ArenaLayout requested_arena(const Model& model, uint64_t bytes) {
  const ArenaLayout arena(model, bytes);
  if (arena.bytes <= bytes) return arena;
  throw Refusal{"bad_usage", "An arena must hold at least one expert of each size, and this one does not.",
                format("Give --arena-mb %.2f or more.", std::ceil(arena.bytes / 1048576.0 * 100) / 100)};
}

// A quarter of what is free stays so, for the rest of the host.
ArenaLayout automatic_arena(const Model& model, const Schedule& schedule, uint64_t program, uint64_t available) {
  const MemoryPlan least(model, schedule, program, ArenaLayout(model, 0));
  return {model, least.arena.bytes + (available - std::min(available, least.total())) / 4 * 3};
}

}  // namespace

MemoryPlan::MemoryPlan(const Model& model, const Schedule& schedule, uint64_t program, const ArenaLayout& arena)
    : arena(arena),
      kv_cache(KvCache::bytes(model, schedule.capacity()) + Indexer::cache_bytes(model, schedule.capacity())),
      recurrent_state(Recurrence::state_bytes(model, schedule.capacity()) +
                      Ngrams::state_bytes(model, schedule.capacity())),
      scratch(Transformer::scratch_bytes(model, schedule.capacity())),
      reference(schedule.reference_bytes),
      program(program) {
  for (std::span<const uint8_t> matrix : model.dense_weights) weights += matrix.size();
  if (arena.bytes) return;
  for (std::span<const uint8_t> stack : model.expert_weights) weights += stack.size();
}

MemoryPlan plan_memory(const Model& model, const Schedule& schedule, std::optional<uint64_t> available,
                       std::optional<uint64_t> arena_bytes) {
  const auto resident = resident_bytes();
  const uint64_t program = resident ? resident->now : 0;
  MemoryPlan plan(model, schedule, program, arena_bytes ? requested_arena(model, *arena_bytes) : ArenaLayout());
  if (model.experts.count && !arena_bytes && available && plan.total() > *available)
    plan = {model, schedule, program, automatic_arena(model, schedule, program, *available)};
  const std::string weights =
      mebibytes(plan.weights) + (plan.arena.bytes ? " + expert arena " + mebibytes(plan.arena.bytes) : "");
  const std::string extras = (plan.recurrent_state ? " + recurrent state " + mebibytes(plan.recurrent_state) : "") +
                             (plan.reference ? " + reference " + mebibytes(plan.reference) : "");
  const std::string summary =
      format("%s = weights %s + KV cache %s (%d x %d tokens)%s + scratch %s + program %s",
             mebibytes(plan.total()).c_str(), weights.c_str(), mebibytes(plan.kv_cache).c_str(), schedule.slots,
             schedule.context, extras.c_str(), mebibytes(plan.scratch).c_str(), mebibytes(plan.program).c_str());
  if (available && plan.total() > *available) {
    // What is available, and what the program holds, will differ a little at the next start.
    const uint64_t safe = *available - *available / 50;
    const int context = context_that_fits(model, schedule, plan, safe),
              slots = slots_that_fit(model, schedule, plan, safe);
    throw Refusal{"out_of_memory", "The engine needs " + summary + ", but " + mebibytes(*available) + " is available.",
                  context       ? format("A context of %d would fit.", context)
                  : slots       ? format("A concurrency of %d would fit.", slots)
                  : arena_bytes ? "Ask for a smaller arena, or leave --arena-mb out."
                                : "No context would fit: choose a smaller model or quantization, or free some memory."};
  }
  log("memory plan: " + summary + "; " + (available ? mebibytes(*available) : "an unknown amount") + " available");
  return plan;
}

void report_memory(const MemoryPlan& plan) {
  const auto resident = resident_bytes();
  log("memory: planned " + mebibytes(plan.total()) + ", measured " +
      (resident ? mebibytes(resident->peak) + " at the peak and " + mebibytes(resident->now) + " now" : "nothing"));
}

}  // namespace aiglab

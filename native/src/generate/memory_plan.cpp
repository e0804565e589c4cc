#include "generate/memory_plan.h"

namespace aiglab {
namespace {

std::string mebibytes(uint64_t bytes) { return format("%.1f MiB", bytes / 1048576.0); }

// The largest context that fits, in whole spans, or 0.
int context_that_fits(const Model& model, Schedule schedule, uint64_t program, uint64_t available) {
  int fits = 0;
  for (int too_many = spans_for(schedule.context); too_many - fits > 1;) {
    const int spans = (fits + too_many) / 2;
    schedule.context = spans * kSpan;
    (MemoryPlan(model, schedule, program).total() <= available ? fits : too_many) = spans;
  }
  return fits * kSpan;
}

}  // namespace

MemoryPlan::MemoryPlan(const Model& model, const Schedule& schedule, uint64_t program)
    : kv_cache(Attention::cache_bytes(model, schedule.capacity())),
      scratch(Transformer::scratch_bytes(model, schedule.capacity())),
      program(program) {
  for (const Mapping& file : model.files) weights += file.bytes().size();
}

MemoryPlan plan_memory(const Model& model, const Schedule& schedule, std::optional<uint64_t> available) {
  const auto resident = resident_bytes();
  const MemoryPlan plan(model, schedule, resident ? resident->now : 0);
  const std::string summary =
      format("%s = weights %s + KV cache %s (%d x %d tokens) + scratch %s + program %s",
             mebibytes(plan.total()).c_str(), mebibytes(plan.weights).c_str(), mebibytes(plan.kv_cache).c_str(),
             schedule.slots, schedule.context, mebibytes(plan.scratch).c_str(), mebibytes(plan.program).c_str());
  if (available && plan.total() > *available) {
    // What is available, and what the program holds, will differ a little at the next start.
    const int context = context_that_fits(model, schedule, plan.program, *available - *available / 50);
    throw Refusal{"out_of_memory", "The engine needs " + summary + ", but " + mebibytes(*available) + " is available.",
                  context ? format("A context of %d would fit.", context)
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

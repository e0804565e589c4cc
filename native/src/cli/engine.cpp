#include "cli/engine.h"

#include "cli/draft_report.h"
#include "experts/profile.h"

namespace aiglab {
namespace {

std::unique_ptr<ExpertStream> start_stream(Model& model, const Options& options, const ArenaLayout& arena) {
  if (!options.schedule.profile_to_write.empty()) check_profile_place(options.schedule.profile_to_write);
  const std::vector<float> shares =
      options.profile.empty() ? std::vector<float>() : read_profile(options.profile, model);
  if (!arena.bytes) {
    if (model.experts.count) log("experts: all are resident, so none will be read");
    return nullptr;
  }
  auto stream = std::make_unique<ExpertStream>(model, arena, options.stream);
  log(
      format("experts: %d of %zu fit in the arena, in %zu size classes; %s reads on %d threads, read-ahead top %d; "
             "dense weights %s",
             arena.slots, model.layers.size() * model.experts.count, arena.classes.size(), stream->io_mode(),
             options.stream.io_threads, options.stream.prefetch,
             stream->has_locked_dense_weights() ? "locked" : "copied, but not locked (ulimit -l)"));
  if (shares.empty()) return stream;
  const double started_ms = monotonic_ms();
  const ExpertCounts filled = stream->fill(shares);
  log(format("experts: %d read from the top of the profile, %.1f MiB in %.0f ms", int(filled.misses),
             filled.bytes / 1048576.0, monotonic_ms() - started_ms));
  return stream;
}

void make_resident(Model& model) {
  for (OpenFile& file : model.files) {
    for (const auto* parts : {&model.dense_weights, &model.expert_weights})
      for (std::span<const uint8_t> part : *parts)
        if (file.contains(part.data())) file.mapping().make_resident(part);
  }
}

}  // namespace

Engine::Engine(Model& model, const Options& options)
    : kernels(*options.kernels),
      threads(options.threads ? options.threads : default_threads()),
      plan(plan_memory(model, options.schedule, options.memory_limit ? options.memory_limit : available_bytes(),
                       options.arena_bytes)),
      stream(start_stream(model, options, plan.arena)),
      pool(threads) {
  if (!stream) make_resident(model);
  log(format("%s, %d layers of width %d, vocabulary %d; %s on %d threads", model.architecture, model.depth, model.width,
             model.vocabulary, kernels.name, threads));
  if (options.schedule.window > 1) log(describe_drafting(options.schedule, model));
  if (options.schedule.context > model.trained_context)
    log(format("the model was trained for a context of %d, and may write poorly beyond it", model.trained_context));
}

}  // namespace aiglab

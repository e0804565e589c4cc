#include "cli/engine.h"

namespace aiglab {
Engine::Engine(Model& model, const Options& options, const Drafter& drafter, Listener& listener)
    : kernels(*options.kernels),
      threads(options.threads ? options.threads : default_threads()),
      plan(plan_memory(model, options.schedule, options.memory_limit ? options.memory_limit : available_bytes())),
      pool(threads),
      scheduler(model, options.schedule, {kernels, pool}, drafter, listener) {
  for (Mapping& file : model.files) file.make_resident();
  log(format("%s, %zu layers of width %d, vocabulary %d; %s on %d threads", model.architecture.c_str(),
             model.layers.size(), model.width, model.vocabulary, kernels.name, threads));
  if (options.schedule.context > model.trained_context)
    log(format("the model was trained for a context of %d, and may write poorly beyond it", model.trained_context));
}

}  // namespace aiglab

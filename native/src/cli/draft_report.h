// A request's drafting counts, as both modes state them.
#pragma once

#include "generate/request.h"
#include "generate/schedule.h"

namespace aiglab {

// The sources that may draft, the first in precedence first.
std::vector<DraftSource> draft_sources(const Schedule& schedule, const Model& model);
// In words, for the log.
std::string describe_drafting(const Schedule& schedule, const Model& model);

struct DraftReport {
  std::vector<DraftSource> sources;
  int window = 1;

  DraftReport() = default;
  DraftReport(const Schedule& schedule, const Model& model)
      : sources(draft_sources(schedule, model)), window(schedule.window) {}

  // The lines that follow AIGLAB_SPEC.
  std::string lines(const DraftCounts& counts) const;
  std::string json(const DraftCounts& counts) const;
};

}  // namespace aiglab

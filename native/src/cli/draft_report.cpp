#include "cli/draft_report.h"

namespace aiglab {

std::vector<DraftSource> draft_sources(const Schedule& schedule, const Model& model) {
  std::vector<DraftSource> sources;
  if (schedule.window == 1) return sources;
  if (!schedule.script.empty()) sources.push_back(kByScript);
  if (schedule.shortest_match) sources.push_back(kBySuffix);
  if (model.draft) sources.push_back(kByLayer);
  return sources;
}

std::string describe_drafting(const Schedule& schedule, const Model& model) {
  const std::string ways[kDraftSources] = {
      format("a suffix match of %d or more tokens", schedule.shortest_match),
      format("the draft layer, while its confidence is at least %g", schedule.least_confidence), "the given ids"};
  std::string text;
  for (DraftSource source : draft_sources(schedule, model)) text += (text.empty() ? "" : ", or else ") + ways[source];
  return format("drafts: up to %d a window, from %s", schedule.window - 1, text.c_str());
}

std::string DraftReport::lines(const DraftCounts& counts) const {
  std::string text;
  const auto add = [&](const std::string& label, DraftCounts::Tally tally) {
    text += format("AIGLAB_DRAFTS %s drafted=%d accepted=%d\n", label.c_str(), tally.drafted, tally.accepted);
  };
  for (DraftSource source : sources) add(format("by=%s", kDraftSourceNames[source]), counts.by_source[source]);
  for (int i = 0; i + 1 < window; i++) add(format("position=%d", i + 1), counts.by_position[i]);
  for (int i = 0; window > 1 && i < window; i++) {
    const auto [rounds, ms] = counts.by_drafts[i];
    if (rounds) text += format("AIGLAB_WINDOWS size=%d rounds=%d ms_each=%.3f\n", i + 1, rounds, ms / rounds);
  }
  return text;
}

std::string DraftReport::json(const DraftCounts& counts) const {
  const auto fields = [](DraftCounts::Tally tally) {
    return format(R"("drafted":%d,"accepted":%d)", tally.drafted, tally.accepted);
  };
  const auto append = [](std::string& list, const std::string& item) { list += (list.empty() ? "" : ",") + item; };
  std::string drafters, positions, windows;
  for (DraftSource source : sources)
    append(drafters, format(R"("%s":{%s})", kDraftSourceNames[source], fields(counts.by_source[source]).c_str()));
  for (int i = 0; i + 1 < window; i++) append(positions, "{" + fields(counts.by_position[i]) + "}");
  for (int i = 0; i < window; i++)
    append(windows, format(R"({"rounds":%d,"ms":%.4f})", counts.by_drafts[i].rounds, counts.by_drafts[i].ms));
  return format(R"({"rounds":%d,%s,"draftingMs":%.4f,"byDrafter":{%s},"byPosition":[%s],"byWindowSize":[%s]})",
                counts.rounds, fields(counts.all).c_str(), counts.drafting_ms, drafters.c_str(), positions.c_str(),
                windows.c_str());
}

}  // namespace aiglab

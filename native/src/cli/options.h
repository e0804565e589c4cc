// The command line.
#pragma once

#include "generate/scheduler.h"

namespace aiglab {

struct Options {
  bool help = false, resident = false;
  std::string model;
  const Kernels* kernels = usable_kernels().front();
  int threads = 0;  // 0 is the performance cores
  std::optional<uint64_t> memory_limit;
  Schedule schedule;
  int shortest_match = 3;

  // For experts.
  std::optional<uint64_t> arena_bytes;
  StreamSettings stream;
  std::string profile, expert_flag;  // the last such flag that was given

  // For one shot.
  int prompt_tokens = 0, generated_tokens = 0;
  std::string tokens_file, draft_file, logits_file;
  Sampling sampling;
};

extern const char kHelp[];

Options parse_options(std::span<char* const> arguments);
// Fills in the defaults that depend on the model, and refuses flags that it has no use for.
void fit_to_model(Options& options, const Model& model);

}  // namespace aiglab

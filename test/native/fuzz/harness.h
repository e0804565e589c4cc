// A scheduler on one thread, whose answers must be tokens of its model.
#pragma once

#include <cstdlib>

#include "generate/scheduler.h"

namespace aiglab {

struct Harness : Listener {
  explicit Harness(const Model& model)
      : vocabulary(model.vocabulary),
        scheduler(
            model,
            {.slots = 2, .context = 140, .chunk = 12, .keeps_checkpoints = true, .window = 3, .shortest_match = 1},
            {*usable_kernels()[0], pool}, *this) {}

  void on_tokens(int64_t, std::span<const Token> tokens) override {
    for (Token token : tokens)
      if (token < 0 || token >= vocabulary) abort();
  }
  void on_done(int64_t, const Outcome&) override {}
  void on_refused(int64_t, const Refusal&) override {}

  void finish() {
    while (scheduler.is_busy()) scheduler.step();
  }

  int vocabulary;
  ThreadPool pool{1};
  Scheduler scheduler;
};

}  // namespace aiglab

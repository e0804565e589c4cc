// What goes into the stream of experts and comes out of it. Apart from stream.h, whose threads are slow to compile.
#pragma once

#include <utility>

#include "model/model.h"

namespace aiglab {

class ExpertStream;

struct StreamSettings {
  int prefetch = 2;  // of each token's likeliest experts in the next layer
  int io_threads = 4;
  bool direct = true;
  int read_delay_us = 0;  // the most that a read is held back, to imitate a slow and disorderly disk
};

struct Use {
  int expert;
  float weight;  // see Arena::note_use
};

struct ReadyExpert {
  int expert;
  const uint8_t* matrices[kExpertMatrices];
};

// What streaming did in some passes. A lookup is one expert that one layer needs, however many rows chose it.
//
//   lookups     = hits + read_ahead_hits + misses
//   read_aheads = read_ahead_hits + unused_read_aheads + dropped_read_aheads
//   reads       = 3 * (misses + read_ahead_hits + unused_read_aheads), one for each of an expert's matrices
struct ExpertCounts {
  uint64_t passes = 0, lookups = 0, hits = 0, misses = 0, read_aheads = 0, read_ahead_hits = 0;
  uint64_t late_read_aheads = 0;     // hits that were still being read
  uint64_t unused_read_aheads = 0;   // read, and then not needed
  uint64_t dropped_read_aheads = 0;  // not begun when their layer came
  uint64_t reads = 0, bytes = 0;
  uint64_t wait_us = 0;  // with nothing to compute

  void operator+=(const ExpertCounts& more);
};

constexpr std::pair<const char*, uint64_t ExpertCounts::*> kExpertCounters[] = {
    {"passes", &ExpertCounts::passes},
    {"lookups", &ExpertCounts::lookups},
    {"hits", &ExpertCounts::hits},
    {"read_ahead_hits", &ExpertCounts::read_ahead_hits},
    {"misses", &ExpertCounts::misses},
    {"read_aheads", &ExpertCounts::read_aheads},
    {"late_read_aheads", &ExpertCounts::late_read_aheads},
    {"unused_read_aheads", &ExpertCounts::unused_read_aheads},
    {"dropped_read_aheads", &ExpertCounts::dropped_read_aheads},
    {"reads", &ExpertCounts::reads},
    {"bytes", &ExpertCounts::bytes},
    {"wait_us", &ExpertCounts::wait_us},
};

inline void ExpertCounts::operator+=(const ExpertCounts& more) {
  for (const auto& [name, counter] : kExpertCounters) this->*counter += more.*counter;
}

}  // namespace aiglab

// Keys and values, in spans of kSpan positions. A layer with a window keeps a ring of its latest spans.
#pragma once

#include "model/batch.h"

namespace aiglab {

// The first dimension of a position's key. Each next one lies kKeyRun further.
inline Half* key_at(const KvSpan& span, int offset) {
  return span.keys + offset / kKeyRun * kKeyRun * span.head_dim + offset % kKeyRun;
}

class KvCache {
 public:
  static uint64_t bytes(const Model& model, const Capacity& capacity);
  KvCache(const Model& model, const Capacity& capacity);

  KvSpan span(const Layer& layer, int sequence, int kv_head, int index) const;
  // Once a pass.
  void note_written(Rows rows);
  // Whether every ring still holds what a query at this position sees.
  bool can_resume(int sequence, int position) const;

 private:
  struct Part {
    size_t first;  // in halves
    int spans;     // 0 in a layer that caches nothing
  };
  // A part for each layer, and an empty one where the sequence ends.
  static std::vector<Part> parts_of(const Model& model, const Capacity& capacity);

  const Model& model_;
  const std::vector<Part> parts_;
  Mapping memory_;            // [sequences][layers][kv_heads][spans][keys, values] of Half
  std::vector<int> longest_;  // [sequences]: the most positions that each has had since it began
};

}  // namespace aiglab

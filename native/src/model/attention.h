// Attention and its KV cache.
//
// The cache is cut into spans at fixed positions. A query attends to each span by itself, and the results are merged
// from the first to the last. Threads may therefore divide the work by query or by span, with the same result.
#pragma once

#include "model/batch.h"

namespace aiglab {

class Attention {
 public:
  static uint64_t cache_bytes(const Model& model, const Capacity& capacity);
  Attention(const Model& model, const Capacity& capacity, Compute compute, const Scratch& scratch);

  // Fills `scratch.rotations`, which every layer of this pass then uses.
  void prepare(Rows rows);
  // Norms and rotates the heads in `scratch.qkv`, and caches the keys and values.
  void remember(const Layer& layer, Rows rows);
  // From the queries in `scratch.qkv` to `scratch.staging`.
  void attend(const Layer& layer, Rows rows);

 private:
  struct Queries;

  KvSpan span_of(int layer, int sequence, int kv_head, int index) const;
  void place_head(float* head, const std::vector<float>& norm, const float* rotation, float scale) const;
  void find_runs(Rows rows);
  void attend_by_query(int layer, Rows rows);
  void attend_by_span(int layer, Rows rows, int spans);
  void finish(const Attended& attended, int row, int head);

  struct Run {
    int first, count;  // rows of one sequence that read the cache together
  };

  const Model& model_;
  const Compute compute_;
  const Scratch& scratch_;
  const int group_, spans_;  // heads that share a KV head; spans of a sequence
  Mapping cache_;            // [sequences][attention layers][kv_heads][spans][keys, values] of Half
  std::vector<Run> runs_;
};

}  // namespace aiglab

// Attention and its KV cache.
//
// The cache is cut into spans at fixed positions. A query attends to each span by itself, and the results are merged
// from the first to the last. Threads may therefore divide the work by query or by span, with the same result.
#pragma once

#include "model/indexer.h"
#include "model/kv_cache.h"

namespace aiglab {

class Attention {
 public:
  Attention(const Model& model, const Capacity& capacity, Compute compute, const Scratch& scratch);

  // Fills `scratch.rotations`, which every layer of this pass then uses.
  void prepare(Rows rows);
  // Norms and rotates the heads in `scratch.qkv`, and caches the keys and values.
  void remember(const Layer& layer, Rows rows);
  // From the queries in `scratch.qkv` to `scratch.staging`.
  void attend(const Layer& layer, Rows rows);

  const KvCache& cache() const { return cache_; }

 private:
  struct Queries;
  struct Run {
    int first, count;  // rows of one sequence that read the cache together
  };

  void place_head(const AttentionShape& shape, float* head, const std::vector<float>& norm, int row, float scale) const;
  void find_runs(Rows rows, int group);
  void attend_by_query(const Layer& layer, Rows rows);
  void attend_by_span(const Layer& layer, Rows rows, int first_span, int spans);
  void attend_sparsely(const Layer& layer, Rows rows);
  void finish(const Layer& layer, const float* attended, int row, int head);

  const Model& model_;
  const Compute compute_;
  const Scratch& scratch_;
  KvCache cache_;
  const Indexer indexer_;
  std::vector<int> rotation_columns_;  // where each rope begins in a row of `scratch.rotations`
  const std::vector<float> ones_;      // weights for a norm that has none
  std::vector<Run> runs_;
};

}  // namespace aiglab

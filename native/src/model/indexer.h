// Chooses the blocks of positions that a query of sparse attention sees.
//
// A block has one key, the mean of its positions'. Its score is the sum of the positive products with the indexer's
// queries. Keys are kept by position, so that like a KV cache they can be cut back anywhere.
#pragma once

#include "model/batch.h"

namespace aiglab {

class Indexer {
 public:
  static uint64_t cache_bytes(const Model& model, const Capacity& capacity);
  Indexer(const Model& model, const Capacity& capacity, Compute compute, const Scratch& scratch);

  // Norms and rotates the indexer's queries in `scratch.qkv`, and caches its keys.
  void remember(const Layer& layer, Rows rows) const;
  // Fills each row of `scratch.chosen` with its best whole blocks, in order of position. Of equals, the later wins.
  void choose(const Layer& layer, Rows rows) const;

 private:
  Half* position_keys(const Layer& layer, int sequence) const;
  Half* block_keys(const Layer& layer, int sequence) const;
  void pool_block(const Layer& layer, const Row& last) const;

  const Model& model_;
  const Compute compute_;
  const Scratch& scratch_;
  const int context_;
  const std::vector<size_t> firsts_;  // where each layer begins in a sequence, and where that ends
  Mapping cache_;                     // [sequences][layers][positions, then blocks][head_dim] of Half
};

}  // namespace aiglab

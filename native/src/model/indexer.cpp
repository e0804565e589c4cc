#include "model/indexer.h"

#include <algorithm>

#include "model/rope.h"

namespace aiglab {
namespace {

std::vector<size_t> first_keys_of_layers(const Model& model, int context) {
  std::vector<size_t> firsts{0};
  for (const Layer& layer : model.layers) {
    const IndexerShape shape = layer.shape.attention ? layer.shape.attention->indexer : IndexerShape{};
    // The blocks' keys are multiplied as a matrix, in whole tiles.
    const size_t keys = shape.heads ? size_t(context) + context / shape.block + kTileRows : 0;
    firsts.push_back(firsts.back() + keys * shape.head_dim);
  }
  return firsts;
}

bool is_better(const ScoredBlock& a, const ScoredBlock& b) {
  return a.score > b.score || (a.score == b.score && a.index > b.index);
}

}  // namespace

uint64_t Indexer::cache_bytes(const Model& model, const Capacity& capacity) {
  return capacity.sequences * first_keys_of_layers(model, capacity.context).back() * sizeof(Half);
}

Indexer::Indexer(const Model& model, const Capacity& capacity, Compute compute, const Scratch& scratch)
    : model_(model),
      compute_(compute),
      scratch_(scratch),
      context_(capacity.context),
      firsts_(first_keys_of_layers(model, capacity.context)),
      cache_(Mapping::of_zeros(cache_bytes(model, capacity))) {
  cache_.make_resident();
}

Half* Indexer::position_keys(const Layer& layer, int sequence) const {
  return reinterpret_cast<Half*>(cache_.bytes().data()) + sequence * firsts_.back() + firsts_[layer.index];
}

Half* Indexer::block_keys(const Layer& layer, int sequence) const {
  return position_keys(layer, sequence) + size_t(context_) * layer.shape.attention->indexer.head_dim;
}

void Indexer::remember(const Layer& layer, Rows rows) const {
  const IndexerShape& shape = layer.shape.attention->indexer;
  const int size = shape.head_dim;
  compute_.for_each_row(rows.size(), [&](int row) {
    float* head = scratch_.qkv[row] + layer.shape.attention->qkv_width();
    for (int i = 0; i < shape.heads; i++, head += size) {
      compute_.kernels.rms_norm(head, layer.attention.index_query_norm.data(), model_.norm_epsilon, size, head);
      rotate(model_.ropes[0], scratch_.rotations[row], 1, size, head);
    }
    compute_.kernels.to_halves(head, size,
                               position_keys(layer, rows[row].sequence) + size_t(rows[row].position) * size);
  });
  compute_.for_each_row(rows.size(), [&](int row) {
    if ((rows[row].position + 1) % shape.block == 0) pool_block(layer, rows[row]);
  });
}

// A block's key is rotated as its first position would be.
void Indexer::pool_block(const Layer& layer, const Row& last) const {
  const IndexerShape& shape = layer.shape.attention->indexer;
  const int size = shape.head_dim, first = last.position + 1 - shape.block;
  float mean[kMaxIndexedDim] = {}, key[kMaxIndexedDim], rotation[kMaxIndexedDim];
  for (int position = first; position <= last.position; position++) {
    const Half* const halves = position_keys(layer, last.sequence) + size_t(position) * size;
    decode_row(F16, reinterpret_cast<const uint8_t*>(halves), size, key);
    add_scaled(mean, key, 1.f / shape.block, size);
  }
  compute_.kernels.rms_norm(mean, layer.attention.index_key_norm.data(), model_.norm_epsilon, size, key);
  find_rotation(model_.ropes[0], first + last.rotation_shift, rotation);
  rotate(model_.ropes[0], rotation, 1, size, key);
  compute_.kernels.to_halves(key, size, block_keys(layer, last.sequence) + size_t(first / shape.block) * size);
}

void Indexer::choose(const Layer& layer, Rows rows) const {
  const IndexerShape& shape = layer.shape.attention->indexer;
  compute_.pool.for_each(rows.size(), [&](int row) {
    FloatBlock packed[kMostIndexerHeads * kMaxIndexedDim / 8];
    const Columns queries{nullptr, packed, shape.heads};
    const float* const heads = scratch_.qkv[row] + layer.shape.attention->qkv_width();
    for (int i = 0; i < shape.heads; i++)
      compute_.kernels.pack(heads + i * shape.head_dim, 0, shape.head_dim, queries, i);

    // A heap, with the worst of the best on top.
    ScoredBlock *const best = scratch_.chosen + row * scratch_.chosen_stride, *end = best;
    const int blocks = (rows[row].position + 1) / shape.block;
    for (int first = 0; first < blocks; first += kTileRows) {
      alignas(64) float products[kMostIndexerHeads][kTileRows];
      const Half* const tile = block_keys(layer, rows[row].sequence) + size_t(first) * shape.head_dim;
      compute_.kernels.multiply[F16](reinterpret_cast<const uint8_t*>(tile), shape.head_dim, queries, 0, shape.heads,
                                     products[0]);
      for (int i = 0; i < std::min(kTileRows, blocks - first); i++) {
        ScoredBlock block{0, first + i};
        for (int head = 0; head < shape.heads; head++) block.score += std::max(products[head][i], 0.f);
        // A score that is no number would choose at random. In the query, it spoils the logits and is refused.
        if (block.score != block.score) scratch_.qkv[row][0] = block.score;
        if (end - best == shape.chosen) {
          if (!is_better(block, *best)) continue;
          std::pop_heap(best, end--, is_better);
        }
        *end++ = block;
        std::push_heap(best, end, is_better);
      }
    }
    std::sort(best, end, [](const ScoredBlock& a, const ScoredBlock& b) { return a.index < b.index; });
  });
}

}  // namespace aiglab

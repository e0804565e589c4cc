#include "model/kv_cache.h"

#include <algorithm>

namespace aiglab {
namespace {

// A later prompt may part from the last one so far before the end of its answer, and still reuse their common start.
constexpr int kRingReach = 2048;

}  // namespace

std::vector<KvCache::Part> KvCache::parts_of(const Model& model, const Capacity& capacity) {
  std::vector<Part> parts;
  size_t first = 0;
  for (const Layer& layer : model.layers) {
    const std::optional<AttentionShape>& shape = layer.shape.attention;
    if (!shape || shape->cache_of) {
      parts.push_back({first, 0});
      continue;
    }
    // A pass writes all its rows before the first of them attends.
    const int64_t ring = int64_t(shape->window) + capacity.rows + (capacity.checkpoints ? kRingReach : 0);
    parts.push_back({first, spans_for(shape->window && ring < capacity.context ? ring : capacity.context)});
    first += size_t(parts.back().spans) * kSpan * 2 * shape->kv_width();
  }
  parts.push_back({first, 0});
  return parts;
}

uint64_t KvCache::bytes(const Model& model, const Capacity& capacity) {
  return capacity.sequences * parts_of(model, capacity).back().first * sizeof(Half);
}

KvCache::KvCache(const Model& model, const Capacity& capacity)
    : model_(model),
      parts_(parts_of(model, capacity)),
      memory_(Mapping::of_zeros(bytes(model, capacity))),
      longest_(capacity.sequences) {
  memory_.make_resident();
}

KvSpan KvCache::span(const Layer& layer, int sequence, int kv_head, int index) const {
  const AttentionShape& shape = *layer.shape.attention;
  const Part& part = parts_[shape.cache_of.value_or(layer.index)];
  const size_t halves = kSpan * shape.head_dim, place = size_t(kv_head) * part.spans + index % part.spans;
  Half* const all = reinterpret_cast<Half*>(memory_.bytes().data());
  Half* const keys = all + sequence * parts_.back().first + part.first + place * 2 * halves;
  return {keys, keys + halves, shape.head_dim};
}

void KvCache::note_written(Rows rows) {
  for (const Row& row : rows)
    longest_[row.sequence] = std::max(row.position ? longest_[row.sequence] : 0, row.position + 1);
}

bool KvCache::can_resume(int sequence, int position) const {
  return std::all_of(model_.layers.begin(), model_.layers.end(), [&](const Layer& layer) {
    const int held = parts_[layer.index].spans * kSpan;
    return held == 0 || layer.shape.attention->first_seen(position) >= longest_[sequence] - held;
  });
}

}  // namespace aiglab

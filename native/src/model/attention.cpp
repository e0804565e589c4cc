#include "model/attention.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "model/rope.h"

namespace aiglab {
namespace {

constexpr int kMostQueries = kMostHeadsPerKvHead;

int first_span_of(const AttentionShape& shape, const Row& row) { return shape.first_seen(row.position) / kSpan; }
int last_span_of(const Row& row) { return row.position / kSpan; }

// kLeastBlock of them.
void copy_positions(const KvSpan& from, int offset, const KvSpan& to, int at) {
  const Half* const keys = key_at(from, offset);
  for (int d = 0; d < to.head_dim; d++)
    memcpy(key_at(to, at) + d * kKeyRun, keys + d * kKeyRun, sizeof(Half[kLeastBlock]));
  std::copy_n(from.values + offset * to.head_dim, kLeastBlock * to.head_dim, to.values + at * to.head_dim);
}

}  // namespace

// The queries of one run that share a KV head and see one span: [rows from `first_row`][heads of the group].
struct Attention::Queries {
  const float* vectors[kMostQueries];
  Visible visible[kMostQueries];
  int first_row, count = 0;

  Queries(const AttentionShape& shape, Table qkv, Rows rows, Run run, int kv_head, int span)
      : first_row(run.first + std::max(0, span * kSpan - rows[run.first].position)) {
    const int group = shape.group();
    for (int row = first_row; row < run.first + run.count && first_span_of(shape, rows[row]) <= span; row++) {
      const int position = rows[row].position;
      for (int head = kv_head * group; head < (kv_head + 1) * group; head++, count++) {
        vectors[count] = qkv[row] + head * shape.query_stride();
        visible[count] = {std::max(0, shape.first_seen(position) - span * kSpan),
                          std::min(kSpan, position + 1 - span * kSpan)};
      }
    }
  }
};

Attention::Attention(const Model& model, const Capacity& capacity, Compute compute, const Scratch& scratch)
    : model_(model),
      compute_(compute),
      scratch_(scratch),
      cache_(model, capacity),
      indexer_(model, capacity, compute, scratch),
      ones_(kMaxHeadDim, 1) {
  runs_.reserve(capacity.rows);
  int column = 0;
  for (const Rope& rope : model.ropes) {
    rotation_columns_.push_back(column);
    column += 2 * rope.frequencies.size();
  }
}

void Attention::prepare(Rows rows) {
  cache_.note_written(rows);
  compute_.for_each_row(rows.size(), [&](int row) {
    for (size_t i = 0; i < model_.ropes.size(); i++)
      find_rotation(model_.ropes[i], rows[row].position + rows[row].rotation_shift,
                    scratch_.rotations[row] + rotation_columns_[i]);
  });
}

void Attention::place_head(const AttentionShape& shape, float* head, const std::vector<float>& norm, int row,
                           float scale) const {
  if (!norm.empty()) compute_.kernels.rms_norm(head, norm.data(), model_.norm_epsilon, shape.head_dim, head);
  rotate(model_.ropes[shape.rope], scratch_.rotations[row] + rotation_columns_[shape.rope], scale, shape.head_dim,
         head);
}

void Attention::remember(const Layer& layer, Rows rows) {
  const AttentionShape& shape = *layer.shape.attention;
  const AttentionWeights& weights = layer.attention;
  const int head_dim = shape.head_dim;
  if (shape.indexer.heads) indexer_.remember(layer, rows);
  compute_.for_each_row(rows.size(), [&](int row) {
    float* head = scratch_.qkv[row];
    for (int i = 0; i < shape.heads; i++, head += shape.query_stride())
      place_head(shape, head, weights.query_norm, row, shape.scale);
    if (shape.cache_of) return;
    for (int i = 0; i < shape.kv_heads; i++, head += head_dim) {
      float* const value = head + shape.kv_width();
      if (shape.keys_are_values) std::copy_n(head, head_dim, value);
      if (shape.norms_values) compute_.kernels.rms_norm(value, ones_.data(), model_.norm_epsilon, head_dim, value);
      place_head(shape, head, weights.key_norm, row, 1);

      const KvSpan span = cache_.span(layer, rows[row].sequence, i, last_span_of(rows[row]));
      const int offset = rows[row].position % kSpan;
      Half key[kMaxHeadDim];
      compute_.kernels.to_halves(head, head_dim, key);
      Half* keys = key_at(span, offset);
      for (int d = 0; d < head_dim; d++) keys[d * kKeyRun] = key[d];
      compute_.kernels.to_halves(value, head_dim, span.values + offset * head_dim);
    }
  });
}

void Attention::attend(const Layer& layer, Rows rows) {
  const AttentionShape& shape = *layer.shape.attention;
  // Where every block is chosen, both ways give the same bits.
  const auto drops_blocks = [&](const Row& row) {
    return (row.position + 1) / shape.indexer.block > shape.indexer.chosen;
  };
  if (shape.indexer.heads && std::any_of(rows.begin(), rows.end(), drops_blocks)) return attend_sparsely(layer, rows);
  find_runs(rows, shape.group());
  int first = INT32_MAX, last = 0;
  for (const Row& row : rows) {
    first = std::min(first, first_span_of(shape, row));
    last = std::max(last, last_span_of(row));
  }
  const int spans = last - first + 1;
  if (rows.size() <= kFewRows && rows.size() * shape.attended_width() * spans <= scratch_.partial_floats) {
    attend_by_span(layer, rows, first, spans);
  } else {
    attend_by_query(layer, rows);
  }
}

void Attention::find_runs(Rows rows, int group) {
  runs_.clear();
  for (int row = 0; row < int(rows.size()); row++) {
    const bool follows =
        row > 0 && rows[row].sequence == rows[row - 1].sequence && rows[row].position == rows[row - 1].position + 1;
    if (!follows || (runs_.back().count + 1) * group > kMostQueries) runs_.push_back({row, 0});
    runs_.back().count++;
  }
}

void Attention::attend_by_query(const Layer& layer, Rows rows) {
  const AttentionShape& shape = *layer.shape.attention;
  const int group = shape.group(), size = shape.head_dim + kAttendedTail;
  compute_.pool.for_each(runs_.size() * shape.kv_heads, [&](int task) {
    const Run run = runs_[task % runs_.size()];
    const int kv_head = task / runs_.size(), first = first_span_of(shape, rows[run.first]);
    const Row& last = rows[run.first + run.count - 1];
    alignas(64) float merged[kMostQueries * (kMaxHeadDim + kAttendedTail)], later[std::size(merged)];
    for (int span = first; span <= last_span_of(last); span++) {
      const Queries queries(shape, scratch_.qkv, rows, run, kv_head, span);
      compute_.kernels.attend(queries.vectors, queries.visible, queries.count,
                              cache_.span(layer, last.sequence, kv_head, span), shape.score_cap,
                              span == first ? merged : later);
      for (int i = 0; span > first && i < queries.count; i++) {
        float* const into = merged + ((queries.first_row - run.first) * group + i) * size;
        if (shape.window && span == first_span_of(shape, rows[queries.first_row + i / group])) {
          std::copy_n(later + i * size, size, into);
        } else {
          compute_.kernels.merge(into, later + i * size, shape.head_dim);
        }
      }
    }
    for (int i = 0; i < run.count * group; i++)
      finish(layer, merged + i * size, run.first + i / group, kv_head * group + i % group);
  });
}

// A few rows make too few tasks, so each span becomes a task, and the merging a second step.
void Attention::attend_by_span(const Layer& layer, Rows rows, int first_span, int spans) {
  const AttentionShape& shape = *layer.shape.attention;
  const int group = shape.group(), size = shape.head_dim + kAttendedTail;
  const auto partials = [&](int kv_head, int span, int row) {
    return scratch_.partials + ((size_t(kv_head) * spans + span - first_span) * rows.size() + row) * group * size;
  };
  compute_.pool.for_each(shape.kv_heads * spans * runs_.size(), [&](int task) {
    const Run run = runs_[task % runs_.size()];
    const int span = first_span + task / runs_.size() % spans, kv_head = task / runs_.size() / spans;
    const Queries queries(shape, scratch_.qkv, rows, run, kv_head, span);
    if (queries.count == 0) return;
    compute_.kernels.attend(queries.vectors, queries.visible, queries.count,
                            cache_.span(layer, rows[run.first].sequence, kv_head, span), shape.score_cap,
                            partials(kv_head, span, queries.first_row));
  });

  const auto merge_group = [&](int task) {
    const int row = task % rows.size(), kv_head = task / rows.size(), first = first_span_of(shape, rows[row]);
    for (int i = 0; i < group; i++) {
      float* const merged = partials(kv_head, first, row) + i * size;
      for (int span = first + 1; span <= last_span_of(rows[row]); span++)
        compute_.kernels.merge(merged, partials(kv_head, span, row) + i * size, shape.head_dim);
      finish(layer, merged, row, kv_head * group + i);
    }
  };
  constexpr int kMergesWorthSharing = 64;
  const int groups = shape.kv_heads * rows.size();
  if (groups * group * spans >= kMergesWorthSharing) return compute_.pool.for_each(groups, merge_group);
  for (int task = 0; task < groups; task++) merge_group(task);
}

// A row's blocks are gathered into spans of its own.
void Attention::attend_sparsely(const Layer& layer, Rows rows) {
  const AttentionShape& shape = *layer.shape.attention;
  const int group = shape.group(), size = shape.head_dim + kAttendedTail, block = shape.indexer.block;
  indexer_.choose(layer, rows);
  compute_.pool.for_each(rows.size() * shape.kv_heads, [&](int task) {
    const int row = task % rows.size(), kv_head = task / rows.size(), positions = rows[row].position + 1;
    const ScoredBlock* const chosen = scratch_.chosen + row * scratch_.chosen_stride;
    const int whole = std::min(positions / block, shape.indexer.chosen), seen = whole * block + positions % block;
    alignas(64) Half keys[kSpan * kMaxIndexedDim] = {}, values[kSpan * kMaxIndexedDim];
    alignas(64) float merged[kMostQueries * (kMaxIndexedDim + kAttendedTail)], later[std::size(merged)];
    const KvSpan gathered{keys, values, shape.head_dim};
    const float* queries[kMostQueries];
    for (int i = 0; i < group; i++) queries[i] = scratch_.qkv[row] + (kv_head * group + i) * shape.query_stride();

    for (int first = 0; first < seen; first += kSpan) {
      const int count = std::min(kSpan, seen - first);
      for (int at = 0; at < count; at += kLeastBlock) {
        const int place = (first + at) / block;
        const int position = (place < whole ? chosen[place].index : positions / block) * block + at % block;
        copy_positions(cache_.span(layer, rows[row].sequence, kv_head, position / kSpan), position % kSpan, gathered,
                       at);
      }
      Visible visible[kMostQueries];
      std::fill_n(visible, group, Visible{0, count});
      compute_.kernels.attend(queries, visible, group, gathered, shape.score_cap, first ? later : merged);
      for (int i = 0; first && i < group; i++)
        compute_.kernels.merge(merged + i * size, later + i * size, shape.head_dim);
    }
    for (int i = 0; i < group; i++) finish(layer, merged + i * size, row, kv_head * group + i);
  });
}

void Attention::finish(const Layer& layer, const float* attended, int row, int head) {
  const AttentionShape& shape = *layer.shape.attention;
  const int head_dim = shape.head_dim;
  const float sunk = shape.has_sinks ? std::exp(layer.attention.sinks[head] - attended[head_dim + kPeak]) : 0;
  const float scale = 1 / (attended[head_dim + kTotal] + sunk);
  float* out = scratch_.staging[row] + head * head_dim;
  for (int d = 0; d < head_dim; d++) out[d] = attended[d] * scale;
  if (shape.is_gated) compute_.kernels.gate(out, scratch_.qkv[row] + head * shape.query_stride() + head_dim, head_dim);
}

}  // namespace aiglab

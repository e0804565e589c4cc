#include "model/transformer.h"

#include <cstring>

#include "model/linear.h"

namespace aiglab {
namespace {

size_t logit_bytes(const Model& model, const Capacity& capacity) {
  return sizeof(float) * model.vocabulary * capacity.logit_rows;
}

void embed(const Matrix& table, Token token, float* out) {
  decode_row(table.type, table.data + token * table.row_bytes, table.width, out);
}

}  // namespace

uint64_t Transformer::scratch_bytes(const Model& model, const Capacity& capacity) {
  return Scratch(model, capacity).bytes + logit_bytes(model, capacity);
}

Transformer::Transformer(const Model& model, const Capacity& capacity, Compute compute, ExpertStream* stream)
    : model_(model),
      compute_(compute),
      scratch_memory_(Mapping::of_zeros(Scratch(model, capacity).bytes)),
      logit_memory_(Mapping::of_zeros(logit_bytes(model, capacity))),
      scratch_(model, capacity, scratch_memory_.bytes().data()),
      logits_{reinterpret_cast<float*>(logit_memory_.bytes().data()), size_t(model.vocabulary)},
      attention_(model, capacity, compute, scratch_),
      recurrence_(model, capacity, compute, scratch_),
      mixture_(model, capacity, compute, scratch_, stream) {
  logit_memory_.make_resident();
  wanted_.reserve(capacity.logit_rows);
}

ExpertCounts Transformer::forward(Rows rows) {
  compute_.for_each_row(rows.size(),
                        [&](int row) { embed(model_.embedding, rows[row].token, scratch_.residual[row]); });
  attention_.prepare(rows);
  recurrence_.prepare(rows);
  for (int layer = 0; layer < model_.depth; layer++) rows = run_layer(layer, rows);
  finish(rows, model_.output_norm, model_.output);
  return model_.experts.count ? mixture_.end_pass() : ExpertCounts{};
}

ExpertCounts Transformer::draft(Rows rows) {
  const DraftWeights& weights = *model_.draft;
  const int width = model_.width;
  compute_.for_each_row(rows.size(), [&](int row) {
    float* const pair = scratch_.staging[row];
    embed(weights.embedding, rows[row].token, pair);
    compute_.kernels.rms_norm(pair, weights.embedding_norm.data(), model_.norm_epsilon, width, pair);
    compute_.kernels.rms_norm(scratch_.final_states[rows[row].source], weights.state_norm.data(), model_.norm_epsilon,
                              width, pair + width);
  });
  project(compute_, {&weights.input}, packed_staging(2 * width, rows.size()), scratch_.residual);
  attention_.prepare(rows);
  rows = run_layer(model_.depth, rows);
  finish(rows, weights.final_norm, weights.output);
  return model_.experts.count && !rows.empty() ? mixture_.end_pass() : ExpertCounts{};
}

// Returns the rows that go on.
Rows Transformer::run_layer(size_t index, Rows rows) {
  const Layer& layer = model_.layers[index];
  const Columns input = normalized(layer.norm, rows.size());
  if (layer.is_recurrent) {
    const RecurrentWeights& weights = layer.recurrent;
    project(compute_, {&weights.channels, &weights.gate, &weights.strength, &weights.decay}, input, scratch_.qkv);
    recurrence_.mix(layer, rows);
  } else {
    const AttentionWeights& weights = layer.attention;
    project(compute_, {&weights.query, &weights.key, &weights.value}, input, scratch_.qkv);
    attention_.remember(layer, rows);
  }
  if (drops_unwanted(index))
    rows = keep_wanted(rows, {scratch_.residual, layer.is_recurrent ? scratch_.staging : scratch_.qkv});
  if (rows.empty()) return rows;
  if (!layer.is_recurrent) attention_.attend(layer, rows);
  project_and_add(compute_, layer.output, packed_staging(layer.output.width, rows.size()), scratch_.residual);
  if (model_.experts.count) {
    mix_experts(index, rows);
  } else {
    feed_forward(layer.feed_forward, rows.size());
  }
  return rows;
}

// Once the very last layer has remembered a row, the row matters only for its logits.
bool Transformer::drops_unwanted(size_t layer) const { return layer + 1 == model_.layers.size(); }

Rows Transformer::keep_wanted(Rows rows, std::initializer_list<Table> tables) {
  if (rows.data() == wanted_.data()) return rows;
  wanted_.clear();
  for (size_t row = 0; row < rows.size(); row++) {
    if (!rows[row].wants_logits) continue;
    for (const Table& table : tables) memmove(table[wanted_.size()], table[row], table.stride * sizeof(float));
    wanted_.push_back(rows[row]);
  }
  return wanted_;
}

void Transformer::feed_forward(const FeedForwardWeights& weights, int rows) {
  const Columns hidden = sized(scratch_.hidden, rows);
  project_gated(compute_, weights.gate, weights.up, normalized(weights.norm, rows), hidden);
  project_and_add(compute_, weights.down, hidden, scratch_.residual);
}

void Transformer::mix_experts(size_t layer, Rows rows) {
  const auto input_of = [&](size_t index) { return normalized(model_.layers[index].feed_forward.norm, rows.size()); };
  mixture_.begin(layer, rows, input_of(layer));
  if (mixture_.reads_ahead() && int(layer) + 1 < model_.depth)
    mixture_.read_ahead(layer + 1, rows, input_of(layer + 1), drops_unwanted(layer + 1));
  mixture_.finish(layer, rows.size());
}

void Transformer::finish(Rows rows, const std::vector<float>& norm, const Matrix& output) {
  if (model_.draft) {
    compute_.for_each_row(rows.size(), [&](int row) {
      compute_.kernels.rms_norm(scratch_.residual[row], norm.data(), model_.norm_epsilon, model_.width,
                                scratch_.final_states[row]);
    });
  }
  rows = keep_wanted(rows, {scratch_.residual});
  if (!rows.empty()) project(compute_, {&output}, normalized(norm, rows.size()), logits_);
}

Columns Transformer::normalized(const std::vector<float>& weights, int rows) {
  const Columns input = sized(scratch_.input, rows);
  compute_.for_each_row(rows, [&](int row) {
    float* normal = scratch_.staging[row];
    compute_.kernels.rms_norm(scratch_.residual[row], weights.data(), model_.norm_epsilon, model_.width, normal);
    compute_.kernels.pack(normal, 0, model_.width, input, row);
  });
  return input;
}

Columns Transformer::packed_staging(int width, int rows) {
  const Columns input = sized(scratch_.input, rows);
  compute_.for_each_row(rows, [&](int row) { compute_.kernels.pack(scratch_.staging[row], 0, width, input, row); });
  return input;
}

}  // namespace aiglab

#include "model/transformer.h"

#include <cstring>

#include "model/linear.h"

namespace aiglab {
namespace {

size_t logit_bytes(const Model& model, const Capacity& capacity) {
  return sizeof(float) * model.vocabulary * capacity.logit_rows;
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
      mixture_(model, capacity, compute, scratch_, stream) {
  logit_memory_.make_resident();
  wanted_.reserve(capacity.logit_rows);
}

ExpertCounts Transformer::forward(Rows rows) {
  run_layers(rows);
  return model_.experts.count ? mixture_.end_pass() : ExpertCounts{};
}

void Transformer::run_layers(Rows rows) {
  embed(rows);
  attention_.prepare(rows);
  for (size_t layer = 0; layer < model_.layers.size(); layer++) {
    const AttentionWeights& weights = model_.layers[layer].attention;
    project(compute_, {&weights.query, &weights.key, &weights.value}, normalized(weights.norm, rows.size()),
            scratch_.qkv);
    attention_.remember(layer, rows);
    // Once its last keys and values are cached, a row matters only for its logits.
    if (layer + 1 == model_.layers.size()) rows = keep_wanted(rows);
    if (rows.empty()) return;
    attention_.attend(layer, rows);
    project_and_add(compute_, weights.output, packed_staging(model_.query_width(), rows.size()), scratch_.residual);
    if (model_.experts.count) {
      mix_experts(layer, rows);
    } else {
      feed_forward(model_.layers[layer].feed_forward, rows.size());
    }
  }
  project(compute_, {&model_.output}, normalized(model_.output_norm, rows.size()), logits_);
}

void Transformer::embed(Rows rows) {
  const Matrix& table = model_.embedding;
  compute_.for_each_row(rows.size(), [&](int row) {
    decode_row(table.type, table.data + rows[row].token * table.row_bytes, table.width, scratch_.residual[row]);
  });
}

void Transformer::feed_forward(const FeedForwardWeights& weights, int rows) {
  const Columns hidden = sized(scratch_.hidden, rows);
  project_gated(compute_, weights.gate, weights.up, normalized(weights.norm, rows), hidden);
  project_and_add(compute_, weights.down, hidden, scratch_.residual);
}

void Transformer::mix_experts(size_t layer, Rows rows) {
  const auto input_of = [&](size_t index) { return normalized(model_.layers[index].feed_forward.norm, rows.size()); };
  mixture_.begin(layer, rows, input_of(layer));
  if (mixture_.reads_ahead() && layer + 1 < model_.layers.size())
    mixture_.read_ahead(layer + 1, rows, input_of(layer + 1));
  mixture_.finish(layer, rows.size());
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

Rows Transformer::keep_wanted(Rows rows) {
  wanted_.clear();
  for (size_t row = 0; row < rows.size(); row++) {
    if (!rows[row].wants_logits) continue;
    for (const Table& table : {scratch_.residual, scratch_.qkv})
      memmove(table[wanted_.size()], table[row], table.stride * sizeof(float));
    wanted_.push_back(rows[row]);
  }
  return wanted_;
}

}  // namespace aiglab

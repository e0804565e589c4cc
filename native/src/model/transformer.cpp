#include "model/transformer.h"

#include <algorithm>
#include <cmath>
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

void scale(float* values, float factor, int count) {
  for (int i = 0; factor != 1 && i < count; i++) values[i] *= factor;
}

int last_remembering(const Model& model) {
  int last = 0;
  for (const Layer& layer : model.layers)
    if (!layer.shape.attention || !layer.shape.attention->cache_of) last = layer.index;
  return last;
}

}  // namespace

uint64_t Transformer::scratch_bytes(const Model& model, const Capacity& capacity) {
  return Scratch(model, capacity).bytes + logit_bytes(model, capacity);
}

Transformer::Transformer(const Model& model, const Capacity& capacity, Compute compute, ExpertStream* stream)
    : model_(model),
      compute_(compute),
      last_remembering_(last_remembering(model)),
      scratch_memory_(Mapping::of_zeros(Scratch(model, capacity).bytes)),
      logit_memory_(Mapping::of_zeros(logit_bytes(model, capacity))),
      scratch_(model, capacity, scratch_memory_.bytes().data()),
      logits_{reinterpret_cast<float*>(logit_memory_.bytes().data()), size_t(model.vocabulary)},
      attention_(model, capacity, compute, scratch_),
      recurrence_(model, capacity, compute, scratch_),
      ngrams_(model, capacity, compute, scratch_),
      connections_(model, compute, scratch_),
      mixture_(model, capacity, compute, scratch_, stream) {
  logit_memory_.make_resident();
  wanted_.reserve(capacity.logit_rows);
}

ExpertCounts Transformer::forward(Rows rows) {
  compute_.for_each_row(rows.size(), [&](int row) {
    embed(model_.embedding, rows[row].token, scratch_.residual[row]);
    scale(scratch_.residual[row], model_.embedding_scale, model_.width);
    for (int at = model_.width; at < model_.residual_width(); at += model_.width)
      std::copy_n(scratch_.residual[row], model_.width, scratch_.residual[row] + at);
  });
  if (model_.layer_input_width) embed_layer_inputs(rows);
  attention_.prepare(rows);
  recurrence_.prepare(rows);
  for (int layer = 0; layer < model_.depth && !rows.empty(); layer++) rows = run_layer(model_.layers[layer], rows);
  finish(rows, model_.last, model_.output);
  return model_.experts.count ? mixture_.end_pass() : ExpertCounts{};
}

void Transformer::restore(int sequence, int checkpoint, int position) {
  recurrence_.restore(sequence, checkpoint, position);
  ngrams_.restore(sequence, checkpoint);
}

ExpertCounts Transformer::draft(Rows rows) {
  const DraftWeights& weights = *model_.draft;
  const int width = model_.width;
  for (int at = 0; at < model_.residual_width(); at += width) {
    compute_.for_each_row(rows.size(), [&](int row) {
      float* const pair = scratch_.staging[row];
      embed(weights.embedding, rows[row].token, pair);
      compute_.kernels.rms_norm(pair, weights.embedding_norm.data(), model_.norm_epsilon, width, pair);
      compute_.kernels.rms_norm(scratch_.final_states[rows[row].source] + at, &weights.state_norm[at],
                                model_.norm_epsilon, width, pair + width);
    });
    project(compute_, {&weights.input}, packed(scratch_.staging, 2 * width, rows.size()),
            scratch_.residual.from_column(at));
  }
  attention_.prepare(rows);
  rows = run_layer(model_.layers[model_.depth], rows);
  finish(rows, weights.last, weights.output);
  return model_.experts.count && !rows.empty() ? mixture_.end_pass() : ExpertCounts{};
}

// Each is a normed projection of the token's embedding plus its row of a table, scaled to keep their size.
void Transformer::embed_layer_inputs(Rows rows) {
  const LayerEmbeddings& weights = model_.layer_embeddings;
  const int width = model_.layer_input_width;
  const float root = std::sqrt(float(width)), half_root = std::sqrt(0.5f);
  project(compute_, {&weights.projection}, packed(scratch_.residual, model_.width, rows.size()), scratch_.layer_inputs);
  compute_.for_each_row(rows.size(), [&](int row) {
    float *const inputs = scratch_.layer_inputs[row], *const looked_up = scratch_.staging[row];
    embed(weights.table, rows[row].token, looked_up);
    // A norm of x / sqrt(model width) is a norm of x with so many times the epsilon.
    for (int at = 0; at < weights.table.width; at += width)
      compute_.kernels.rms_norm(inputs + at, weights.norm.data(), model_.norm_epsilon * model_.width, width,
                                inputs + at);
    for (int i = 0; i < weights.table.width; i++) inputs[i] = (inputs[i] + looked_up[i] * root) * half_root;
  });
}

// Returns the rows that go on.
Rows Transformer::run_layer(const Layer& layer, Rows rows) {
  if (layer.shape.takes_ngrams) ngrams_.add(rows);
  rows = run_mixer(layer, rows);
  if (rows.empty()) return rows;
  feed_forward(layer, rows);
  if (model_.layer_input_width) take_layer_input(layer, rows.size());
  if (layer.shape.scales_output)
    compute_.for_each_row(rows.size(),
                          [&](int row) { scale(scratch_.residual[row], layer.output_scale, model_.width); });
  return rows;
}

Rows Transformer::run_mixer(const Layer& layer, Rows rows) {
  const bool attends = layer.shape.attention.has_value();
  const Columns input = block_input(layer.norms.before_mixer, layer.mixer_connection, rows.size());
  if (attends) {
    const AttentionWeights& weights = layer.attention;
    project(compute_, {&weights.query, &weights.key, &weights.value, &weights.index_query, &weights.index_key}, input,
            scratch_.qkv);
    attention_.remember(layer, rows);
  } else {
    const RecurrentWeights& weights = layer.recurrent;
    project(compute_, {&weights.channels, &weights.gate, &weights.strength, &weights.decay}, input, scratch_.qkv);
    recurrence_.mix(layer, rows);
  }
  // From here on, a row matters only for its logits.
  if (layer.index == last_remembering_) {
    rows = keep_wanted(rows, {scratch_.residual, attends ? scratch_.qkv : scratch_.staging, scratch_.rotations,
                              scratch_.layer_inputs, scratch_.connection});
  }
  if (rows.empty()) return rows;
  if (attends) attention_.attend(layer, rows);
  add_product(layer.output, packed(scratch_.staging, layer.output.width, rows.size()), layer.norms.after_mixer);
  return rows;
}

Rows Transformer::keep_wanted(Rows rows, std::initializer_list<Table> tables) {
  if (rows.data() == wanted_.data()) return rows;
  wanted_.clear();
  for (size_t row = 0; row < rows.size(); row++) {
    if (!rows[row].wants_logits) continue;
    for (const Table& table : tables)
      if (table.stride) memmove(table[wanted_.size()], table[row], table.stride * sizeof(float));
    wanted_.push_back(rows[row]);
  }
  return wanted_;
}

void Transformer::feed_forward(const Layer& layer, Rows rows) {
  const Norms& norms = layer.norms;
  const Matrix& down = layer.feed_forward.down;
  if (!model_.experts.count) return add_product(down, dense_hidden(layer, rows.size()), norms.after_feed_forward);
  if (!layer.shape.hidden && !model_.connection_rank) return add_experts(layer, rows, scratch_.residual);

  std::fill_n(scratch_.branch.data, rows.size() * scratch_.branch.stride, 0);
  add_experts(layer, rows, scratch_.branch);
  if (!layer.shape.hidden) return connections_.write(rows.size());
  project(compute_, {&down}, dense_hidden(layer, rows.size()), scratch_.staging);
  compute_.for_each_row(rows.size(), [&](int row) {
    float* const experts = scratch_.branch[row];
    compute_.kernels.rms_norm(experts, norms.after_experts.data(), model_.norm_epsilon, model_.width, experts);
  });
  add_normalized(scratch_.staging, norms.after_dense, rows.size(), scratch_.branch);
  add_normalized(scratch_.branch, norms.after_feed_forward, rows.size(), scratch_.residual);
}

Columns Transformer::dense_hidden(const Layer& layer, int rows) {
  const Columns hidden = sized(scratch_.hidden, rows);
  project_gated(compute_, model_.activation, layer.feed_forward, normalized(layer.norms.before_feed_forward, rows),
                hidden);
  return hidden;
}

void Transformer::add_experts(const Layer& layer, Rows rows, Table sums) {
  const bool routes_apart = model_.experts.has_scales;
  const auto router_input = [&](const Layer& of) {
    return block_input(routes_apart ? of.mixture.router_norm : of.norms.before_feed_forward, of.feed_forward_connection,
                       rows.size());
  };
  const Columns routed = router_input(layer);
  mixture_.route(layer.index, rows, routed);
  mixture_.begin(layer.index, rows.size(), routes_apart ? normalized(layer.norms.before_experts, rows.size()) : routed);
  if (const int next = layer.index + 1; mixture_.reads_ahead() && next < model_.depth) {
    // The next layer's hyper-connection would cost too much for a guess, so this layer's input stands in for its own.
    const Columns guess = model_.connection_rank ? routed : router_input(model_.layers[next]);
    mixture_.read_ahead(next, rows, guess, next == last_remembering_);
  }
  mixture_.finish(layer.index, rows.size(), sums);
}

void Transformer::take_layer_input(const Layer& layer, int rows) {
  const int width = model_.layer_input_width;
  project(compute_, {&layer.input.gate}, packed(scratch_.residual, model_.width, rows), scratch_.staging);
  compute_.for_each_row(rows, [&](int row) {
    compute_.kernels.activate[model_.activation](scratch_.staging[row],
                                                 scratch_.layer_inputs[row] + layer.index * width, width);
  });
  add_product(layer.input.output, packed(scratch_.staging, width, rows), layer.input.norm);
}

// To the residual, through the norm or the hyper-connection if there is one.
void Transformer::add_product(const Matrix& matrix, const Columns& input, const std::vector<float>& norm) {
  if (norm.empty() && !model_.connection_rank) return project_and_add(compute_, matrix, input, scratch_.residual);
  project(compute_, {&matrix}, input, scratch_.branch);
  if (norm.empty()) return connections_.write(input.stride);
  add_normalized(scratch_.branch, norm, input.stride, scratch_.residual);
}

void Transformer::add_normalized(Table values, const std::vector<float>& norm, int rows, Table into) {
  compute_.for_each_row(rows, [&](int row) {
    compute_.kernels.rms_norm(values[row], norm.data(), model_.norm_epsilon, model_.width, values[row]);
    compute_.kernels.add(into[row], values[row], model_.width);
  });
}

void Transformer::finish(Rows rows, const FinalWeights& last, const Matrix& output) {
  if (model_.draft && model_.connection_rank) {
    std::copy_n(scratch_.residual.data, rows.size() * scratch_.residual.stride, scratch_.final_states.data);
  } else if (model_.draft) {
    compute_.for_each_row(rows.size(), [&](int row) {
      compute_.kernels.rms_norm(scratch_.residual[row], last.norm.data(), model_.norm_epsilon, model_.width,
                                scratch_.final_states[row]);
    });
  }
  rows = keep_wanted(rows, {scratch_.residual});
  if (!rows.empty()) project(compute_, {&output}, block_input(last.norm, last.connection, rows.size()), logits_);
}

// It also stays in `scratch.staging`, as floats.
Columns Transformer::block_input(const std::vector<float>& norm, const ConnectionWeights& connection, int rows) {
  if (!model_.connection_rank) return normalized(norm, rows);
  connections_.read(connection, rows);
  return packed(scratch_.staging, model_.width, rows);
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

Columns Transformer::packed(Table values, int width, int rows) {
  const Columns input = sized(scratch_.input, rows);
  compute_.for_each_row(rows, [&](int row) { compute_.kernels.pack(values[row], 0, width, input, row); });
  return input;
}

}  // namespace aiglab

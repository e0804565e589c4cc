#include "model/batch.h"

#include <algorithm>

namespace aiglab {

Scratch::Scratch(const Model& model, const Capacity& capacity, uint8_t* memory) {
  const size_t rows = capacity.rows;
  const auto cut = [&]<class T>(T*& buffer, size_t count) {
    buffer = memory && count ? reinterpret_cast<T*>(memory + bytes) : nullptr;
    bytes += (count * sizeof(T) + 63) / 64 * 64;
  };
  const auto cut_table = [&](Table& table, size_t width) { cut(table.data, rows * (table.stride = width)); };
  const auto cut_columns = [&](Columns& columns, size_t values_of_row, const auto& weights) {
    cut(columns.quantized, weights.has_quantized_matrices ? rows * values_of_row / 32 : 0);
    cut(columns.floats, weights.has_float_matrices ? rows * values_of_row / 8 : 0);
    columns.stride = capacity.rows;
  };
  int input_width = std::max({model.width * (model.draft ? 2 : 1), model.depth * model.layer_input_width,
                              model.residual_width(), model.connection_rank, model.ngrams.width()});
  int qkv_width = (model.recurrent.projected_width() + 15) / 16 * 16, hidden_width = model.experts.shared_hidden;
  int attended_width = 0, rotated = 0;
  bool has_branch = model.layer_input_width || model.connection_rank;
  for (const Layer& layer : model.layers) {
    const LayerShape& shape = layer.shape;
    input_width = std::max(input_width, layer.output.width);
    hidden_width = std::max(hidden_width, shape.hidden);
    has_branch |= shape.norms.after_mixer || shape.norms.after_feed_forward;
    if (!shape.attention) continue;
    qkv_width = std::max(qkv_width, shape.attention->qkv_width() + shape.attention->indexer.projected_width());
    chosen_stride = std::max<size_t>(chosen_stride, shape.attention->indexer.chosen);
    attended_width = std::max(attended_width, shape.attention->attended_width());
  }
  for (const Rope& rope : model.ropes) rotated += 2 * rope.frequencies.size();

  cut_table(residual, model.residual_width());
  cut_table(branch, has_branch ? model.width : 0);
  cut_table(layer_inputs, model.depth * model.layer_input_width);
  cut_table(qkv, qkv_width);
  cut_table(rotations, rotated);
  cut_table(staging, input_width);
  cut_columns(input, input_width, model);
  cut_columns(hidden, hidden_width, model);
  cut_table(final_states, model.draft ? model.residual_width() : 0);
  partial_floats = std::min<size_t>(capacity.logit_rows, kFewRows) * attended_width * spans_for(capacity.context);
  cut(partials, partial_floats);

  cut_table(streams, model.connection_rank ? model.residual_width() : 0);
  cut_table(connection, model.connection_rank ? model.connection_rank + model.streams : 0);
  cut(chosen, rows * chosen_stride);

  const size_t used = model.experts.used;
  cut_table(routing, used ? model.experts.count + 1 : 0);
  cut_columns(expert_input, used * model.width, model.experts);
  cut_columns(expert_hidden, used * model.experts.hidden, model.experts);
  cut(expert_output.data, used ? rows * (used + (model.experts.shared_hidden > 0)) * model.width : 0);
  expert_output.stride = model.width;
}

}  // namespace aiglab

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
  const int input_width =
      std::max({model.width * (model.draft ? 2 : 1), model.query_width(), model.recurrent.value_width()});
  cut_table(residual, model.width);
  cut_table(qkv, std::max(model.qkv_width(), (model.recurrent.projected_width() + 15) / 16 * 16));
  cut_table(rotations, 2 * model.rope_frequencies.size());
  cut_table(staging, input_width);
  cut_columns(input, input_width, model);
  cut_columns(hidden, model.hidden, model);
  cut_table(final_states, model.draft ? model.width : 0);
  partial_count = std::min<size_t>(capacity.logit_rows, kFewRows) * model.heads * spans_for(capacity.context);
  cut(partials, partial_count);

  const size_t used = model.experts.used;
  cut_table(routing, used ? model.experts.count + 1 : 0);
  cut_columns(expert_input, used * model.width, model.experts);
  cut_columns(expert_hidden, used * model.experts.hidden, model.experts);
  cut(expert_output.data, used ? rows * (used + (model.hidden > 0)) * model.width : 0);
  expert_output.stride = model.width;
}

}  // namespace aiglab

#include "model/weight_reader.h"

#include <algorithm>

namespace aiglab {

void WeightReader::read_trunk() {
  Model& m = model_;
  if (has_draft_layer() && !has("blk.0.attn_norm.weight")) {
    throw Refusal{"bad_model", gguf_.name() + " holds only a draft layer.",
                  "Give it as --mtp-gguf, beside the model that it belongs to."};
  }
  const uint64_t vocabulary = tensor("token_embd.weight").rows;
  if (vocabulary < 2 || vocabulary > 1 << 22) throw gguf_.damaged("its vocabulary has an impossible size");
  m.vocabulary = int(vocabulary);
  if (has("rope_freqs.weight")) slow_rope();
  m.embedding = matrix("token_embd", m.vocabulary, m.width);
  for (int i = 0; i < m.depth; i++) add_layer(format("blk.%d.", i));
  m.output_norm = floats("output_norm.weight", m.width);
  m.output = has("output.weight") ? projection("output", m.vocabulary, m.width) : noted(m.embedding);

  const uint64_t blocks = *gguf_.whole(format("%s.block_count", m.architecture.name));
  for (uint64_t i = m.depth; i < blocks; i++) {
    const std::string prefix = format("blk.%d.", int(i));
    unused_.erase(unused_.lower_bound(prefix), unused_.lower_bound(prefix + '\xff'));
  }
  refuse_unused("");
}

// Llama 3 slows each frequency by a factor of its own.
void WeightReader::slow_rope() {
  const std::vector<float> factors = floats("rope_freqs.weight", model_.rope_frequencies.size());
  for (size_t i = 0; i < factors.size(); i++) {
    if (!(factors[i] >= 1e-6f)) throw gguf_.damaged("a rope factor is not a positive number");
    model_.rope_frequencies[i] /= factors[i];
  }
}

std::string WeightReader::draft_prefix() const { return format("blk.%d.", model_.depth); }

bool WeightReader::has_draft_layer() const { return has(draft_prefix() + "nextn.eh_proj.weight"); }

void WeightReader::read_draft_layer() {
  Model& m = model_;
  add_layer(draft_prefix());
  if (m.layers.back().is_recurrent) throw gguf_.unsupported("a recurrent draft layer");
  const std::string prefix = draft_prefix() + "nextn.";
  const auto has_own = [&](const char* name) { return has(prefix + name + ".weight"); };
  m.draft = DraftWeights{
      .embedding = has_own("embed_tokens") ? matrix(prefix + "embed_tokens", m.vocabulary, m.width) : m.embedding,
      .output = has_own("shared_head_head") ? projection(prefix + "shared_head_head", m.vocabulary, m.width) : m.output,
      .embedding_norm = floats(prefix + "enorm.weight", m.width),
      .state_norm = floats(prefix + "hnorm.weight", m.width),
      .final_norm = has_own("shared_head_norm") ? floats(prefix + "shared_head_norm.weight", m.width) : m.output_norm,
      .input = projection(prefix + "eh_proj", m.width, 2 * m.width)};
  refuse_unused(draft_prefix());
}

// To pass over a tensor would give plausible, wrong answers.
void WeightReader::refuse_unused(std::string_view prefix) const {
  const auto first = unused_.lower_bound(prefix);
  if (first != unused_.end() && first->first.starts_with(prefix))
    throw gguf_.unsupported("the tensor " + in_quotes(first->first));
}

void WeightReader::add_layer(const std::string& prefix) {
  Model& m = model_;
  Layer& layer = m.layers.emplace_back();
  layer.is_recurrent = m.architecture.is_hybrid && has(prefix + "ssm_conv1d.weight");
  layer.ordinal = (layer.is_recurrent ? m.recurrent_layers : m.attention_layers)++;
  layer.norm = floats(prefix + "attn_norm.weight", m.width);
  if (layer.is_recurrent) {
    layer.recurrent = read_recurrent(prefix);
    layer.output = projection(prefix + "ssm_out", m.width, m.recurrent.value_width());
  } else {
    layer.attention = read_attention(prefix);
    layer.output = projection(prefix + "attn_output", m.width, m.query_width());
  }
  layer.feed_forward = read_feed_forward(prefix);
  if (m.experts.count) layer.mixture = read_mixture(prefix);
}

AttentionWeights WeightReader::read_attention(const std::string& prefix) {
  const Model& m = model_;
  AttentionWeights weights{};
  if (has(prefix + "attn_qkv.weight")) {
    weights.query = projection(prefix + "attn_qkv", m.qkv_width(), m.width);
  } else {
    weights.query = projection(prefix + "attn_q", m.heads * m.query_stride(), m.width);
    weights.key = projection(prefix + "attn_k", m.kv_width(), m.width);
    weights.value = projection(prefix + "attn_v", m.kv_width(), m.width);
  }
  if (m.architecture.norms_heads) {
    weights.query_norm = floats(prefix + "attn_q_norm.weight", m.head_dim);
    weights.key_norm = floats(prefix + "attn_k_norm.weight", m.head_dim);
  }
  return weights;
}

RecurrentWeights WeightReader::read_recurrent(const std::string& prefix) {
  const RecurrentShape& shape = model_.recurrent;
  const auto part = [&](const char* name, int rows) { return projection(prefix + name, rows, model_.width); };
  RecurrentWeights weights{};
  if (has(prefix + "attn_qkv_gate.weight")) {
    weights.channels = part("attn_qkv_gate", shape.channels() + shape.value_width());
  } else {
    weights.channels = part("attn_qkv", shape.channels());
    weights.gate = part("attn_gate", shape.value_width());
  }
  if (has(prefix + "ssm_beta_alpha.weight")) {
    weights.strength = part("ssm_beta_alpha", 2 * shape.value_heads);
  } else {
    weights.strength = part("ssm_beta", shape.value_heads);
    weights.decay = part("ssm_alpha", shape.value_heads);
  }
  const std::vector<float> by_channel = floats(prefix + "ssm_conv1d.weight", shape.taps, shape.channels());
  for (int tap = 0; tap < shape.taps; tap++)
    for (size_t at = tap; at < by_channel.size(); at += shape.taps) weights.taps.push_back(by_channel[at]);
  weights.decay_bias = floats(prefix + "ssm_dt.bias", shape.value_heads);
  weights.decay_rates = floats(prefix + "ssm_a", shape.value_heads);
  weights.norm = floats(prefix + "ssm_norm.weight", shape.head_dim);
  return weights;
}

FeedForwardWeights WeightReader::read_feed_forward(const std::string& prefix) {
  const Model& m = model_;
  const auto part = [&](const char* name, int rows, int width) {
    return m.hidden ? projection(prefix + name + (m.experts.count ? "_shexp" : ""), rows, width) : Matrix{};
  };
  const char* norm = m.architecture.is_hybrid ? "post_attention_norm.weight" : "ffn_norm.weight";
  return {.norm = floats(prefix + norm, m.width),
          .gate = part("ffn_gate", m.hidden, m.width),
          .up = part("ffn_up", m.hidden, m.width),
          .down = part("ffn_down", m.width, m.hidden)};
}

MixtureWeights WeightReader::read_mixture(const std::string& prefix) {
  const int width = model_.width;
  ExpertShape& experts = model_.experts;
  MixtureWeights weights{};
  weights.router = noted(matrix(prefix + "ffn_gate_inp", experts.count, width));
  if (model_.hidden) weights.shared_gate = noted(matrix(prefix + "ffn_gate_inp_shexp", 1, width));

  int next = 0;
  const auto add_stack = [&](const char* name, int matrices, int rows, int columns) {
    const Tensor& all = take(prefix + name, experts.count * matrices * rows, columns);
    const size_t row_bytes = all.data.size() / all.rows;
    model_.expert_weights.push_back(all.data);
    (*all.type <= BF16 ? experts.has_float_matrices : experts.has_quantized_matrices) = true;
    for (int i = 0; i < matrices; i++, next++) {
      weights.first_expert[next] = {*all.type, rows, columns, row_bytes, &all.data[i * rows * row_bytes], {}, {}};
      weights.strides[next] = all.data.size() / experts.count;
    }
  };
  if (has(prefix + "ffn_gate_up_exps.weight")) {
    add_stack("ffn_gate_up_exps.weight", 2, experts.hidden, width);
  } else {
    add_stack("ffn_gate_exps.weight", 1, experts.hidden, width);
    add_stack("ffn_up_exps.weight", 1, experts.hidden, width);
  }
  add_stack("ffn_down_exps.weight", 1, width, experts.hidden);
  return weights;
}

const Tensor& WeightReader::tensor(const std::string& name) const {
  if (!has(name)) throw gguf_.damaged("it lacks the tensor " + in_quotes(name));
  return gguf_.tensors().at(name);
}

const Tensor& WeightReader::take(const std::string& name, int rows, int width) {
  const Tensor& found = tensor(name);
  if (!found.type)
    throw gguf_.unsupported("weights of type " + name_of_gguf_type(found.gguf_type) + " in " + in_quotes(name));
  if (found.rows != uint64_t(rows) || found.width != uint64_t(width)) {
    throw gguf_.damaged(format("tensor %s is %llu by %llu, where its metadata says %d by %d", in_quotes(name).c_str(),
                               (unsigned long long)found.rows, (unsigned long long)found.width, rows, width));
  }
  unused_.erase(name);
  return found;
}

// Floats are decoded eight at a time, so both sides get room for a last, partial group.
std::vector<float> WeightReader::floats(const std::string& name, int width, int rows) {
  const Tensor& found = take(name, rows, width);
  std::vector<uint8_t> bytes(found.data.size() + 8 * sizeof(float));
  std::copy(found.data.begin(), found.data.end(), bytes.begin());
  std::vector<float> values(rows * width + 8);
  decode_row(*found.type, bytes.data(), rows * width, values.data());
  values.resize(rows * width);
  return values;
}

Matrix WeightReader::matrix(const std::string& name, int rows, int width) {
  const Tensor& found = take(name + ".weight", rows, width);
  Matrix result{*found.type, rows, width, found.data.size() / rows, found.data.data(), {}, {}};
  model_.dense_weights.push_back(found.data);
  if (rows % kTileRows) {
    result.last_tile.assign(found.data.end() - rows % kTileRows * result.row_bytes, found.data.end());
    result.last_tile.resize(kTileRows * result.row_bytes);
  }
  return result;
}

Matrix WeightReader::projection(const std::string& name, int rows, int width) {
  Matrix result = noted(matrix(name, rows, width));
  if (has(name + ".bias")) {
    result.bias = floats(name + ".bias", rows);
    result.bias.resize(result.tiles() * kTileRows);
  }
  return result;
}

Matrix WeightReader::noted(Matrix multiplied) {
  (multiplied.type <= BF16 ? model_.has_float_matrices : model_.has_quantized_matrices) = true;
  return multiplied;
}

}  // namespace aiglab

#include "model/weight_reader.h"

#include <algorithm>
#include <cmath>

namespace aiglab {

void WeightReader::read_trunk() {
  Model& m = model_;
  if (has_draft_layer() && !has("blk.0.attn_norm.weight") && !has("blk.0.hc_attn_norm.weight")) {
    throw Refusal{"bad_model", gguf_.name() + " holds only a draft layer.",
                  "Give it as --mtp-gguf, beside the model that it belongs to."};
  }
  const uint64_t vocabulary = tensor("token_embd.weight").rows;
  if (vocabulary < 2 || vocabulary > 1 << 22) throw gguf_.damaged("its vocabulary has an impossible size");
  m.vocabulary = int(vocabulary);
  if (has("rope_freqs.weight")) slow_rope();
  m.embedding = matrix("token_embd", m.vocabulary, m.width);
  if (m.layer_input_width) read_layer_embeddings();
  for (const LayerShape& shape : m.layer_shapes) add_layer(shape);
  if (m.connection_rank) {
    m.last.connection = read_connection("output_hc", false);
  } else {
    m.last.norm = floats("output_norm.weight", m.width);
  }
  m.output = has("output.weight") ? projection("output", m.vocabulary, m.width) : noted(m.embedding);
  m.output.cap = m.logit_cap;

  const uint64_t blocks = *gguf_.whole(format("%s.block_count", m.architecture));
  for (uint64_t i = m.depth; i < blocks; i++) {
    const std::string prefix = format("blk.%d.", int(i));
    unused_.erase(unused_.lower_bound(prefix), unused_.lower_bound(prefix + '\xff'));
  }
  refuse_unused("");
}

// Llama 3 slows each frequency by a factor of its own. Gemma 4 stops some, by an enormous one.
void WeightReader::slow_rope() {
  std::vector<float>& frequencies = model_.ropes[0].frequencies;
  if (frequencies.empty()) throw gguf_.damaged("it has rope factors, and no layer that uses them");
  const std::vector<float> factors = floats("rope_freqs.weight", frequencies.size());
  for (size_t i = 0; i < factors.size(); i++) {
    if (!(factors[i] >= 1e-6f)) throw gguf_.damaged("a rope factor is not a positive number");
    // So small an angle would turn nothing, and make products subnormal, which is slow.
    frequencies[i] = factors[i] > 1e20f ? 0 : frequencies[i] / factors[i];
  }
}

void WeightReader::read_layer_embeddings() {
  Model& m = model_;
  const int all = m.depth * m.layer_input_width;
  m.layer_embeddings = {.table = matrix("per_layer_token_embd", m.vocabulary, all),
                        .projection = projection("per_layer_model_proj", all, m.width),
                        .norm = floats("per_layer_proj_norm.weight", m.layer_input_width)};
}

std::string WeightReader::draft_prefix() const { return format("blk.%d.", model_.depth); }

bool WeightReader::has_draft_layer() const { return has(draft_prefix() + "nextn.eh_proj.weight"); }

void WeightReader::read_draft_layer() {
  Model& m = model_;
  if (!m.draft_shape) throw gguf_.unsupported("a draft layer in the architecture " + in_quotes(m.architecture));
  if (has(draft_prefix() + "ssm_conv1d.weight")) throw gguf_.unsupported("a recurrent draft layer");
  add_layer(*m.draft_shape);
  const std::string prefix = draft_prefix() + "nextn.";
  const auto has_own = [&](const char* name) { return has(prefix + name + ".weight"); };
  m.draft = DraftWeights{
      .embedding = has_own("embed_tokens") ? matrix(prefix + "embed_tokens", m.vocabulary, m.width) : m.embedding,
      .output = has_own("shared_head_head") ? projection(prefix + "shared_head_head", m.vocabulary, m.width) : m.output,
      .embedding_norm = floats(prefix + "enorm.weight", m.width),
      .state_norm = stream_norm(prefix + "hnorm.weight"),
      .last = m.last,
      .input = projection(prefix + "eh_proj", m.width, 2 * m.width)};
  if (m.connection_rank) {
    m.draft->last.connection = read_connection(prefix + "hc_head", false);
  } else if (has_own("shared_head_norm")) {
    m.draft->last.norm = floats(prefix + "shared_head_norm.weight", m.width);
  }
  refuse_unused(draft_prefix());
}

// To pass over a tensor would give plausible, wrong answers.
void WeightReader::refuse_unused(std::string_view prefix) const {
  for (const auto& [name, tensor] : unused_) {
    if (name.starts_with(prefix) && !model_.idle_tensors.count(std::string(name)))
      throw gguf_.unsupported("the tensor " + in_quotes(name));
  }
}

void WeightReader::add_layer(const LayerShape& shape) {
  Model& m = model_;
  Layer& layer = m.layers.emplace_back();
  layer.shape = shape;
  layer.index = m.layers.size() - 1;
  const std::string prefix = format("blk.%d.", layer.index);
  layer.norms = read_norms(prefix, shape.norms);
  if (m.connection_rank) {
    layer.mixer_connection = read_connection(prefix + "hc_attn", true);
    layer.feed_forward_connection = read_connection(prefix + "hc_ffn", true);
  }
  if (shape.takes_ngrams) read_ngrams(prefix);
  if (shape.attention) {
    layer.attention = read_attention(prefix, *shape.attention);
    layer.output = projection(prefix + "attn_output", m.width, shape.attention->query_width());
  } else {
    layer.ordinal = m.recurrent_layers++;
    layer.recurrent = read_recurrent(prefix);
    layer.output = projection(prefix + "ssm_out", m.width, m.recurrent.value_width());
  }
  if (shape.hidden) layer.feed_forward = read_feed_forward(prefix, "", shape.hidden);
  if (m.experts.count) layer.mixture = read_mixture(prefix);
  if (m.layer_input_width) {
    layer.input = {.gate = projection(prefix + "inp_gate", m.layer_input_width, m.width),
                   .output = projection(prefix + "proj", m.width, m.layer_input_width),
                   .norm = floats(prefix + "post_norm.weight", m.width)};
  }
  if (shape.scales_output) layer.output_scale = floats(prefix + "layer_output_scale.weight", 1)[0];
}

Norms WeightReader::read_norms(const std::string& prefix, const NormNames& names) {
  const auto norm = [&](const char* name) {
    return name ? floats(prefix + name + ".weight", model_.width) : std::vector<float>();
  };
  return {norm(names.before_mixer),       norm(names.after_mixer), norm(names.before_feed_forward),
          norm(names.after_feed_forward), norm(names.after_dense), norm(names.before_experts),
          norm(names.after_experts)};
}

ConnectionWeights WeightReader::read_connection(const std::string& name, bool writes) {
  const int all = model_.residual_width(), rank = model_.connection_rank;
  ConnectionWeights weights{};
  weights.norm = stream_norm(name + "_norm.weight");
  if (writes && has(name + "_down_inject.weight")) {
    weights.down = projection(name + "_down_inject", rank + model_.streams, all);
  } else {
    weights.down = projection(name + "_down", rank, all);
    if (writes) weights.write = projection(name + "_inject", model_.streams, all);
  }
  weights.up = projection(name + "_up", all, rank);
  return weights;
}

void WeightReader::read_ngrams(const std::string& prefix) {
  const NgramShape& shape = model_.ngrams;
  const std::string name = "per_layer_token_embd.weight", scale = "per_layer_token_embd.scale";
  if (!has(name)) {
    throw Refusal{"unsupported_model", gguf_.name() + " comes without its table of n-grams.",
                  "Use a GGUF that was converted without --no-ple. It may be split."};
  }
  const uint64_t rows = tensor(name).rows;
  for (int head = 0; head < shape.heads(); head++) {
    const uint64_t first = shape.first_rows[head], count = shape.row_counts[head];
    if (rows > INT32_MAX || count == 0 || first > rows || count > rows - first)
      throw gguf_.damaged("its table of n-grams does not have the rows that its heads claim");
  }
  const Tensor& table = take(name, rows, shape.row_width);
  model_.ngram_weights = {
      .table = {*table.type, int(rows), shape.row_width, table.data.size() / rows, table.data.data(), {}, {}},
      .table_scale = has(scale) ? floats(scale, 1)[0] : 1,
      .key = projection(prefix + "ple_key", model_.residual_width(), shape.width()),
      .value = projection(prefix + "ple_value", model_.width, shape.width()),
      .key_norm = stream_norm(prefix + "ple_norm_key.weight"),
      .query_norm = stream_norm(prefix + "ple_norm_query.weight"),
      .convolved_norm = stream_norm(prefix + "ple_norm_conv.weight"),
      .taps = taps(prefix + "ple_conv1d.weight", shape.taps, model_.residual_width())};
}

AttentionWeights WeightReader::read_attention(const std::string& prefix, const AttentionShape& shape) {
  const auto part = [&](const char* name, int rows) { return projection(prefix + name, rows, model_.width); };
  AttentionWeights weights{};
  if (has(prefix + "attn_qkv.weight")) {
    weights.query = part("attn_qkv", shape.qkv_width());
  } else {
    weights.query = part("attn_q", shape.heads * shape.query_stride());
    if (!shape.cache_of) weights.key = part("attn_k", shape.kv_width());
    if (!shape.cache_of && !shape.keys_are_values) weights.value = part("attn_v", shape.kv_width());
  }
  if (shape.norms_heads) {
    weights.query_norm = floats(prefix + "attn_q_norm.weight", shape.head_dim);
    if (!shape.cache_of) weights.key_norm = floats(prefix + "attn_k_norm.weight", shape.head_dim);
  }
  if (const IndexerShape& indexer = shape.indexer; indexer.heads) {
    weights.index_query = part("indexer.q_proj", indexer.heads * indexer.head_dim);
    weights.index_key = part("indexer.k_proj", indexer.head_dim);
    weights.index_query_norm = floats(prefix + "indexer.q_norm.weight", indexer.head_dim);
    weights.index_key_norm = floats(prefix + "indexer.k_norm.weight", indexer.head_dim);
  }
  if (shape.has_sinks) weights.sinks = floats(prefix + "attn_sinks.weight", shape.heads);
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
  weights.taps = taps(prefix + "ssm_conv1d.weight", shape.taps, shape.channels());
  weights.decay_bias = floats(prefix + "ssm_dt.bias", shape.value_heads);
  weights.decay_rates = floats(prefix + "ssm_a", shape.value_heads);
  weights.norm = floats(prefix + "ssm_norm.weight", shape.head_dim);
  return weights;
}

FeedForwardWeights WeightReader::read_feed_forward(const std::string& prefix, const char* suffix, int hidden) {
  return {.gate = projection(prefix + "ffn_gate" + suffix, hidden, model_.width),
          .up = projection(prefix + "ffn_up" + suffix, hidden, model_.width),
          .down = projection(prefix + "ffn_down" + suffix, model_.width, hidden)};
}

MixtureWeights WeightReader::read_mixture(const std::string& prefix) {
  const int width = model_.width;
  ExpertShape& experts = model_.experts;
  MixtureWeights weights{};
  weights.router = projection(prefix + "ffn_gate_inp", experts.count, width);
  if (experts.shared_hidden) {
    weights.shared = read_feed_forward(prefix, "_shexp", experts.shared_hidden);
    weights.shared_gate = noted(matrix(prefix + "ffn_gate_inp_shexp", 1, width));
  }
  if (experts.has_scales) {
    weights.router_norm = floats(prefix + "ffn_gate_inp.scale", width);
    for (float& weight : weights.router_norm) weight /= std::sqrt(float(width));
    weights.scales = floats(prefix + "ffn_down_exps.scale", experts.count);
  }
  if (experts.has_biases) {
    weights.biases[0] = floats(prefix + "ffn_gate_exps.bias", experts.hidden, experts.count);
    weights.biases[1] = floats(prefix + "ffn_up_exps.bias", experts.hidden, experts.count);
    weights.biases[2] = floats(prefix + "ffn_down_exps.bias", width, experts.count);
  }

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

// Files hold it as one row, or as a row for each stream.
std::vector<float> WeightReader::stream_norm(const std::string& name) {
  return tensor(name).rows == 1 ? floats(name, model_.residual_width()) : floats(name, model_.width, model_.streams);
}

// A file has them channel by channel, and the kernel takes them tap by tap.
std::vector<float> WeightReader::taps(const std::string& name, int count, int channels) {
  const std::vector<float> by_channel = floats(name, count, channels);
  std::vector<float> by_tap;
  for (int tap = 0; tap < count; tap++)
    for (size_t at = tap; at < by_channel.size(); at += count) by_tap.push_back(by_channel[at]);
  return by_tap;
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

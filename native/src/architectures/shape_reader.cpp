#include "architectures/shape_reader.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace aiglab {
namespace {

double unscaled_frequency(double base, int pair, int pairs) { return std::pow(base, -double(pair) / pairs); }

}  // namespace

ShapeReader::ShapeReader(const Gguf& gguf, Shape& shape) : gguf_(gguf), shape_(shape) {
  if (gguf_.whole(key("attention.causal")) == 0u) throw gguf_.unsupported("attention that is not causal");
  // Draft layers are the last blocks.
  const int blocks = count("block_count", 1 << 12);
  const uint64_t drafting = gguf_.whole(key("nextn_predict_layers")).value_or(0);
  if (drafting >= uint64_t(blocks)) throw gguf_.damaged("it declares every block a draft layer");
  shape_.depth = blocks - drafting;
  shape_.trained_context = count("context_length", INT32_MAX);
  shape_.terms.clear();
  shape_.width = count("embedding_length", 1 << 16);
  shape_.norm_epsilon = positive("attention.layer_norm_rms_epsilon");
}

void ShapeReader::check() const {
  const std::string here = " in the architecture " + in_quotes(shape_.architecture);
  if (!shape_.experts.count && gguf_.whole(key("expert_count")) > 0u)
    throw gguf_.unsupported("a mixture of experts" + here);
  if (!shape_.draft_shape && gguf_.whole(key("nextn_predict_layers")) > 0u)
    throw gguf_.unsupported("a draft layer" + here);

  const auto check_rows = [&](std::initializer_list<int> widths) {
    for (int width : widths)
      if (width % 32) throw gguf_.unsupported(format("rows of %d weights, not a multiple of 32", width));
  };
  const auto check_layer = [&](const LayerShape& layer) {
    check_rows({layer.hidden, layer.attention ? layer.attention->query_width() : 0});
  };
  check_rows({shape_.width, shape_.layer_input_width, shape_.connection_rank, shape_.experts.hidden,
              shape_.experts.shared_hidden, shape_.recurrent.value_width()});
  for (const LayerShape& layer : shape_.layer_shapes) check_layer(layer);
  if (shape_.draft_shape) check_layer(*shape_.draft_shape);
}

int ShapeReader::count(const std::string& name, int most, int fallback) {
  const uint64_t value = gguf_.whole(key(name)).value_or(fallback);
  if (value < 1 || value > uint64_t(most))
    throw gguf_.damaged(format("%s is missing or not from 1 to %d", key(name).c_str(), most));
  return shape_.terms[key(name)] = value;
}

int ShapeReader::count_or_zero(const std::string& name, int most) {
  return gguf_.whole(key(name)) > 0u ? count(name, most) : 0;
}

std::vector<int> ShapeReader::each_layer(const std::string& name, int most) const {
  std::vector<uint64_t> values = gguf_.wholes(key(name));
  if (!gguf_.is_list(key(name))) values.assign(shape_.depth, gguf_.whole(key(name)).value_or(0));
  const auto is_wrong = [&](uint64_t value) { return value < 1 || value > uint64_t(most); };
  if (int(values.size()) != shape_.depth || std::any_of(values.begin(), values.end(), is_wrong))
    throw gguf_.damaged(format("%s is missing or not from 1 to %d for each layer", key(name).c_str(), most));
  return {values.begin(), values.end()};
}

float ShapeReader::positive(const std::string& name, double fallback) {
  const double value = gguf_.real(key(name)).value_or(fallback);
  if (!(value >= 1e-30 && value <= 1e30)) throw gguf_.damaged(key(name) + " is missing or not a positive number");
  return shape_.terms[key(name)] = float(value);
}

bool ShapeReader::has_tensor(int layer, const char* name) const {
  return gguf_.tensors().count(format("blk.%d.%s", layer, name));
}

AttentionShape ShapeReader::attention() {
  const int heads = count("attention.head_count", kMostHeads);
  return attention(count("attention.head_count_kv", heads, heads), "");
}

AttentionShape ShapeReader::attention(int kv_heads, const std::string& suffix) {
  const int heads = count("attention.head_count", kMostHeads);
  const int head_dim = head_size("attention.key_length" + suffix, kMaxHeadDim, shape_.width / heads);
  if (heads % kv_heads) throw gguf_.damaged("its heads do not share its KV heads evenly");
  if (heads / kv_heads > kMostHeadsPerKvHead) throw gguf_.unsupported(format("%d heads a KV head", heads / kv_heads));
  if (count("attention.value_length" + suffix, 1 << 16, head_dim) != head_dim)
    throw gguf_.unsupported("keys and values of two sizes");
  return {.heads = heads, .kv_heads = kv_heads, .head_dim = head_dim, .scale = 1 / std::sqrt(float(head_dim))};
}

int ShapeReader::head_size(const std::string& name, int most, int fallback) {
  const int size = count(name, 1 << 16, fallback);
  if (size % 16 || size > most) throw gguf_.unsupported(format("heads of %d dimensions", size));
  return size;
}

std::vector<bool> ShapeReader::window_pattern(int period) const {
  const std::string name = key("attention.sliding_window_pattern");
  if (gguf_.is_list(name)) {
    const std::vector<uint64_t> listed = gguf_.wholes(name);
    if (int(listed.size()) != shape_.depth) throw gguf_.damaged(name + " does not have a value for each layer");
    return {listed.begin(), listed.end()};
  }
  const uint64_t stated = gguf_.whole(name).value_or(period);
  std::vector<bool> has_window;
  for (int i = 1; i <= shape_.depth; i++) has_window.push_back(stated == 0 || i % stated != 0);
  return has_window;
}

int ShapeReader::rotated_pairs(const char* name, const AttentionShape& attention) {
  const int dimensions = count(name, attention.head_dim, attention.head_dim);
  if (dimensions % 16) throw gguf_.unsupported(format("rotary embeddings of %d dimensions", dimensions));
  return dimensions / 2;
}

Rope ShapeReader::rope(const AttentionShape& attention, YarnEdges usual_edges) {
  const int pairs = rotated_pairs("rope.dimension_count", attention);
  const std::string_view scaling = gguf_.text(key("rope.scaling.type")).value_or("linear");
  if (positive("rope.scaling.attn_factor", 1) != 1) throw gguf_.unsupported("a rope attention factor");
  if (scaling == "yarn") return yarn(pairs, usual_edges);
  if (scaling != "none" && scaling != "linear")
    throw gguf_.unsupported("rope scaling of the type " + in_quotes(scaling));
  const bool stretches = scaling == "linear" && gguf_.real(key("rope.scaling.factor")) != 0.0;
  const double stretch = stretches ? positive("rope.scaling.factor", positive("rope.scale_linear", 1)) : 1;
  Rope rope{};
  const double base = rope_base();
  for (int i = 0; i < pairs; i++) rope.frequencies.push_back(unscaled_frequency(base, i, pairs) / stretch);
  return rope;
}

Rope ShapeReader::only_rope(const AttentionShape& attention, YarnEdges usual_edges) {
  if (positive("rope.freq_base_swa", rope_base()) != rope_base())
    throw gguf_.unsupported("a second rope in the architecture " + in_quotes(shape_.architecture));
  return rope(attention, usual_edges);
}

// Pairs that turned often within the original context keep their frequency, those that hardly turned are stretched,
// and those between are blended.
Rope ShapeReader::yarn(int pairs, YarnEdges usual_edges) {
  if (gguf_.real(key("rope.scaling.yarn_log_multiplier")).value_or(0) != 0 ||
      gguf_.real(key("rope.scaling.yarn_ext_factor")).value_or(1) != 1)
    throw gguf_.unsupported("YaRN with a log multiplier or an extrapolation factor");
  const double base = rope_base(), stretch = positive("rope.scaling.factor");
  if (base <= 1) throw gguf_.damaged("its YaRN has a base that is not above 1");
  const double context = count("rope.scaling.original_context_length", INT32_MAX, shape_.trained_context);
  const auto pair_that_turns = [&](double turns) {
    return pairs * std::log(context / (turns * 2 * std::numbers::pi)) / std::log(base);
  };
  double first = pair_that_turns(positive("rope.scaling.yarn_beta_fast", 32));
  double last = pair_that_turns(positive("rope.scaling.yarn_beta_slow", 1));
  if (gguf_.whole(key("rope.scaling.yarn_truncate")).value_or(usual_edges == YarnEdges::whole)) {
    first = std::floor(first);
    last = std::ceil(last);
  }
  first = std::max(first, 0.0);
  last = std::min(last, 2.0 * pairs - 1);

  Rope rope{};
  rope.gain = positive("rope.scaling.yarn_attn_factor", 1 + 0.1 * std::log(std::max(stretch, 1.0)));
  for (int i = 0; i < pairs; i++) {
    const double stretched = std::clamp((i - first) / std::max(last - first, 1e-3), 0.0, 1.0);
    rope.frequencies.push_back(unscaled_frequency(base, i, pairs) * (1 - stretched + stretched / stretch));
  }
  return rope;
}

Rope ShapeReader::unscaled_window_rope(const AttentionShape& attention) {
  const int pairs = rotated_pairs("rope.dimension_count_swa", attention);
  const double base = positive("rope.freq_base_swa", 10000);
  Rope rope{};
  for (int i = 0; i < pairs; i++) rope.frequencies.push_back(unscaled_frequency(base, i, pairs));
  return rope;
}

RecurrentShape ShapeReader::recurrence() {
  RecurrentShape r{};
  r.value_heads = count("ssm.time_step_rank", kMostHeads);
  r.key_heads = count("ssm.group_count", r.value_heads);
  r.head_dim = head_size("ssm.state_size", kMaxStateDim);
  r.taps = count("ssm.conv_kernel", kMostTaps);
  if (r.value_heads % r.key_heads) throw gguf_.damaged("its recurrent heads do not share their keys evenly");
  if (count("ssm.inner_size", kMostHidden) != r.value_width())
    throw gguf_.unsupported("recurrent keys and values of two sizes");
  return r;
}

int ShapeReader::hidden() { return shape_.experts.count ? 0 : count("feed_forward_length", kMostHidden); }

// Older files with experts have only this size, and the others follow from it.
int ShapeReader::stated_hidden() const {
  if (gguf_.is_list(key("feed_forward_length"))) return 0;
  return std::min<uint64_t>(gguf_.whole(key("feed_forward_length")).value_or(0), INT32_MAX);
}

ExpertShape ShapeReader::experts() {
  ExpertShape experts{};
  experts.count = count("expert_count", 1 << 10);
  experts.used = count("expert_used_count", experts.count);
  experts.hidden = count("expert_feed_forward_length", kMostHidden, stated_hidden() / experts.used);
  experts.normalizes_chosen = true;
  return experts;
}

int ShapeReader::shared_hidden() { return count("expert_shared_feed_forward_length", kMostHidden, stated_hidden()); }

float ShapeReader::logit_cap() {
  return gguf_.real(key("final_logit_softcapping")).value_or(0) == 0 ? 0 : positive("final_logit_softcapping");
}

}  // namespace aiglab

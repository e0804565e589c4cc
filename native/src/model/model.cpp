#include "model/model.h"

#include <cmath>

#include "base/text.h"
#include "model/gguf.h"

namespace aiglab {
namespace {

struct Architecture {
  const char* name;
  bool rope_pairs_neighbours = false, norms_heads = false;
  bool has_experts = false, has_shared_expert = false, normalizes_chosen = false;
};
constexpr Architecture kArchitectures[] = {
    {.name = "llama", .rope_pairs_neighbours = true},
    {.name = "qwen2"},
    {.name = "qwen3", .norms_heads = true},
    {.name = "qwen2moe", .has_experts = true, .has_shared_expert = true},
    {.name = "qwen3moe", .norms_heads = true, .has_experts = true, .normalizes_chosen = true},
};

constexpr int kMostHidden = 1 << 18;

class ModelReader {
 public:
  explicit ModelReader(const Gguf& gguf) : gguf_(gguf), unused_(gguf.tensors()) {}

  Model read() {
    const Architecture& architecture = read_architecture();
    read_widths(architecture);
    read_shape();
    read_rope();
    model_.embedding = matrix("token_embd", model_.vocabulary, model_.width);
    for (int i = 0, layers = count("block_count", 1 << 12); i < layers; i++)
      model_.layers.push_back(read_layer(format("blk.%d.", i), architecture));
    model_.output_norm = floats("output_norm.weight", model_.width);
    model_.output =
        has("output.weight") ? projection("output", model_.vocabulary, model_.width) : noted(model_.embedding);
    // To pass over a tensor would give plausible, wrong answers.
    if (!unused_.empty()) throw unsupported("the tensor " + in_quotes(unused_.begin()->first));
    return std::move(model_);
  }

 private:
  Refusal damaged(const std::string& why) const { return bad_model(gguf_.name() + " is damaged: " + why + "."); }
  Refusal unsupported(const std::string& what) const {
    return unsupported_model(gguf_.name() + " has " + what + ", which the bundled engine does not run.");
  }

  std::string key(const char* name) const { return model_.architecture + "." + name; }

  int count(const char* name, int most, int fallback = 0) const {
    const uint64_t value = gguf_.whole(key(name)).value_or(fallback);
    if (value < 1 || value > uint64_t(most))
      throw damaged(format("%s is missing or not from 1 to %d", key(name).c_str(), most));
    return int(value);
  }

  float positive(const char* name, double fallback) const {
    const double value = gguf_.real(key(name)).value_or(fallback);
    if (!(value >= 1e-30 && value <= 1e30)) throw damaged(key(name) + " is missing or not a positive number");
    return float(value);
  }

  const Architecture& read_architecture() {
    const auto name = gguf_.text("general.architecture");
    if (!name) throw damaged("it names no architecture");
    for (const Architecture& architecture : kArchitectures) {
      if (*name != architecture.name) continue;
      model_.architecture = architecture.name;
      model_.rope_pairs_neighbours = architecture.rope_pairs_neighbours;
      if (!architecture.has_experts && gguf_.whole(key("expert_count")) > 0u)
        throw unsupported("a mixture of experts in the architecture " + in_quotes(*name));
      if (gguf_.whole(key("attention.causal")) == 0u) throw unsupported("attention that is not causal");
      return architecture;
    }
    throw unsupported("the architecture " + in_quotes(*name));
  }

  void read_widths(const Architecture& architecture) {
    model_.width = count("embedding_length", 1 << 16);
    const int hidden = count("feed_forward_length", kMostHidden);
    if (!architecture.has_experts) {
      model_.hidden = hidden;
      return;
    }
    ExpertShape& experts = model_.experts;
    experts.count = count("expert_count", 1 << 10);
    experts.used = count("expert_used_count", experts.count);
    experts.hidden = count("expert_feed_forward_length", kMostHidden, hidden / experts.used);
    experts.normalizes_chosen = architecture.normalizes_chosen;
    if (architecture.has_shared_expert) model_.hidden = count("expert_shared_feed_forward_length", kMostHidden, hidden);
  }

  void read_shape() {
    Model& m = model_;
    m.heads = count("attention.head_count", 1 << 10);
    m.kv_heads = count("attention.head_count_kv", m.heads, m.heads);
    m.head_dim = count("attention.key_length", 1 << 16, m.width / m.heads);
    m.trained_context = count("context_length", INT32_MAX);
    m.norm_epsilon = positive("attention.layer_norm_rms_epsilon", 0);
    const uint64_t vocabulary = tensor("token_embd.weight").rows;
    if (vocabulary < 2 || vocabulary > 1 << 22) throw damaged("its vocabulary has an impossible size");
    m.vocabulary = int(vocabulary);

    if (m.heads % m.kv_heads) throw damaged("its heads do not share its KV heads evenly");
    if (m.heads / m.kv_heads > kMostHeadsPerKvHead)
      throw unsupported(format("%d heads a KV head", m.heads / m.kv_heads));
    if (m.head_dim % 16 || m.head_dim > kMaxHeadDim) throw unsupported(format("heads of %d dimensions", m.head_dim));
    if (count("attention.value_length", 1 << 16, m.head_dim) != m.head_dim)
      throw unsupported("keys and values of two sizes");
    for (int width : {m.width, m.hidden, m.experts.hidden, m.query_width()})
      if (width % 32) throw unsupported(format("rows of %d weights, not a multiple of 32", width));
  }

  void read_rope() {
    const int dimensions = count("rope.dimension_count", model_.head_dim, model_.head_dim);
    if (dimensions % 16) throw unsupported(format("rotary embeddings of %d dimensions", dimensions));
    const std::string_view scaling = gguf_.text(key("rope.scaling.type")).value_or("linear");
    if (scaling != "none" && scaling != "linear") throw unsupported("rope scaling of the type " + in_quotes(scaling));
    if (positive("rope.scaling.attn_factor", 1) != 1) throw unsupported("a rope attention factor");
    const bool stretches = scaling == "linear" && gguf_.real(key("rope.scaling.factor")) != 0.0;
    const double stretch = stretches ? positive("rope.scaling.factor", positive("rope.scale_linear", 1)) : 1;
    const double base = positive("rope.freq_base", 10000);

    // Llama 3 slows each frequency by a factor of its own.
    std::vector<float> factors(dimensions / 2, 1);
    if (has("rope_freqs.weight")) factors = floats("rope_freqs.weight", dimensions / 2);
    for (int i = 0; i < dimensions / 2; i++) {
      if (!(factors[i] >= 1e-6f)) throw damaged("a rope factor is not a positive number");
      model_.rope_frequencies.push_back(std::pow(base, -2.0 * i / dimensions) / factors[i] / stretch);
    }
  }

  Layer read_layer(const std::string& prefix, const Architecture& architecture) {
    const Model& m = model_;
    const auto head_norm = [&](const char* name) {
      return architecture.norms_heads ? floats(prefix + name, m.head_dim) : std::vector<float>();
    };
    return {.attention = {.norm = floats(prefix + "attn_norm.weight", m.width),
                          .query = projection(prefix + "attn_q", m.query_width(), m.width),
                          .key = projection(prefix + "attn_k", m.kv_width(), m.width),
                          .value = projection(prefix + "attn_v", m.kv_width(), m.width),
                          .query_norm = head_norm("attn_q_norm.weight"),
                          .key_norm = head_norm("attn_k_norm.weight"),
                          .output = projection(prefix + "attn_output", m.width, m.query_width())},
            .feed_forward = read_feed_forward(prefix),
            .mixture = m.experts.count ? read_mixture(prefix) : MixtureWeights{}};
  }

  FeedForwardWeights read_feed_forward(const std::string& prefix) {
    const Model& m = model_;
    const auto part = [&](const char* name, int rows, int width) {
      return m.hidden ? projection(prefix + name + (m.experts.count ? "_shexp" : ""), rows, width) : Matrix{};
    };
    return {.norm = floats(prefix + "ffn_norm.weight", m.width),
            .gate = part("ffn_gate", m.hidden, m.width),
            .up = part("ffn_up", m.hidden, m.width),
            .down = part("ffn_down", m.width, m.hidden)};
  }

  MixtureWeights read_mixture(const std::string& prefix) {
    const int width = model_.width;
    ExpertShape& experts = model_.experts;
    const auto first = [&](const char* name, int rows, int columns) {
      const Tensor& all = take(prefix + name, experts.count * rows, columns);
      (*all.type <= BF16 ? experts.has_float_matrices : experts.has_quantized_matrices) = true;
      return Matrix{*all.type, rows, columns, all.data.size() / all.rows, all.data.data(), {}, {}};
    };
    return {.router = noted(matrix(prefix + "ffn_gate_inp", experts.count, width)),
            .shared_gate = model_.hidden ? noted(matrix(prefix + "ffn_gate_inp_shexp", 1, width)) : Matrix{},
            .first_expert = {first("ffn_gate_exps.weight", experts.hidden, width),
                             first("ffn_up_exps.weight", experts.hidden, width),
                             first("ffn_down_exps.weight", width, experts.hidden)}};
  }

  bool has(const std::string& name) const { return gguf_.tensors().count(name); }

  const Tensor& tensor(const std::string& name) const {
    if (!has(name)) throw damaged("it lacks the tensor " + in_quotes(name));
    return gguf_.tensors().at(name);
  }

  const Tensor& take(const std::string& name, int rows, int width) {
    const Tensor& found = tensor(name);
    if (!found.type)
      throw unsupported("weights of type " + name_of_gguf_type(found.gguf_type) + " in " + in_quotes(name));
    if (found.rows != uint64_t(rows) || found.width != uint64_t(width)) {
      throw damaged(format("tensor %s is %llu by %llu, where its metadata says %d by %d", in_quotes(name).c_str(),
                           (unsigned long long)found.rows, (unsigned long long)found.width, rows, width));
    }
    unused_.erase(name);
    return found;
  }

  std::vector<float> floats(const std::string& name, int count) {
    const Tensor& found = take(name, 1, count);
    if (count % 8) throw unsupported(format("%d values in %s", count, in_quotes(name).c_str()));
    std::vector<float> values(count);
    decode_row(*found.type, found.data.data(), count, values.data());
    return values;
  }

  Matrix matrix(const std::string& name, int rows, int width) {
    const Tensor& found = take(name + ".weight", rows, width);
    Matrix result{*found.type, rows, width, found.data.size() / rows, found.data.data(), {}, {}};
    model_.dense_weights.push_back(found.data);
    if (rows % kTileRows) {
      result.last_tile.assign(found.data.end() - rows % kTileRows * result.row_bytes, found.data.end());
      result.last_tile.resize(kTileRows * result.row_bytes);
    }
    return result;
  }

  // A matrix that is multiplied, with its bias if the file has one.
  Matrix projection(const std::string& name, int rows, int width) {
    Matrix result = noted(matrix(name, rows, width));
    if (has(name + ".bias")) {
      result.bias = floats(name + ".bias", rows);
      result.bias.resize(result.tiles() * kTileRows);
    }
    return result;
  }

  Matrix noted(Matrix multiplied) {
    (multiplied.type <= BF16 ? model_.has_float_matrices : model_.has_quantized_matrices) = true;
    return multiplied;
  }

  const Gguf& gguf_;
  std::map<std::string_view, Tensor> unused_;
  Model model_{};
};

}  // namespace

Model read_model(const Gguf& gguf) { return ModelReader(gguf).read(); }

Model load_model(const std::string& path) {
  std::list<OpenFile> files;
  const auto open = [&](const std::string& file) { return Gguf(files.emplace_back(file).bytes(), file); };
  Gguf gguf = open(path);

  const uint64_t parts = gguf.whole("split.count").value_or(1);
  const auto ending = [&](uint64_t part) { return format("-%05d-of-%05d.gguf", int(part + 1), int(parts)); };
  if (parts > 1 && (gguf.whole("split.no") != 0u || !path.ends_with(ending(0)))) {
    throw Refusal{"bad_model", path + " is one part of a split model, but not the first under its own name.",
                  "Name the file that ends in " + ending(0) + ", with the other parts beside it."};
  }
  for (uint64_t i = 1; i < parts; i++) {
    const Gguf part = open(path.substr(0, path.size() - ending(0).size()) + ending(i));
    if (part.whole("split.no") != i || part.whole("split.count") != parts)
      throw bad_model(part.name() + " is not the part that its name says.");
    gguf.append(part);
  }
  Model model = read_model(gguf);
  model.files = std::move(files);
  return model;
}

}  // namespace aiglab

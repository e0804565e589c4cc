#include "model/shape.h"

#include <cmath>

#include "kernels/kernels.h"
#include "model/gguf.h"

namespace aiglab {
namespace {

constexpr Architecture kArchitectures[] = {
    {.name = "llama", .rope_pairs_neighbours = true},
    {.name = "qwen2"},
    {.name = "qwen3", .norms_heads = true},
    {.name = "qwen35", .norms_heads = true, .is_hybrid = true},
    {.name = "qwen2moe", .has_experts = true, .has_shared_expert = true},
    {.name = "qwen3moe", .norms_heads = true, .has_experts = true, .normalizes_chosen = true},
    {.name = "qwen35moe",
     .norms_heads = true,
     .has_experts = true,
     .has_shared_expert = true,
     .normalizes_chosen = true,
     .is_hybrid = true},
};

constexpr int kMostHidden = 1 << 18;

class ShapeReader {
 public:
  explicit ShapeReader(const Gguf& gguf) : gguf_(gguf) {}

  Shape read() {
    read_architecture();
    read_depth();
    read_widths();
    read_heads();
    read_rope();
    if (shape_.architecture.is_hybrid) read_recurrent();
    for (int width :
         {shape_.width, shape_.hidden, shape_.experts.hidden, shape_.query_width(), shape_.recurrent.value_width()})
      if (width % 32) throw gguf_.unsupported(format("rows of %d weights, not a multiple of 32", width));
    return std::move(shape_);
  }

 private:
  std::string key(const char* name) const { return format("%s.%s", shape_.architecture.name, name); }

  int count(const char* name, int most, int fallback = 0) {
    const uint64_t value = gguf_.whole(key(name)).value_or(fallback);
    if (value < 1 || value > uint64_t(most))
      throw gguf_.damaged(format("%s is missing or not from 1 to %d", key(name).c_str(), most));
    return shape_.terms[key(name)] = value;
  }

  float positive(const char* name, double fallback) {
    const double value = gguf_.real(key(name)).value_or(fallback);
    if (!(value >= 1e-30 && value <= 1e30)) throw gguf_.damaged(key(name) + " is missing or not a positive number");
    return shape_.terms[key(name)] = float(value);
  }

  void read_architecture() {
    const auto name = gguf_.text("general.architecture");
    if (!name) throw gguf_.damaged("it names no architecture");
    for (const Architecture& architecture : kArchitectures) {
      if (*name != architecture.name) continue;
      shape_.architecture = architecture;
      if (!architecture.has_experts && gguf_.whole(key("expert_count")) > 0u)
        throw gguf_.unsupported("a mixture of experts in the architecture " + in_quotes(*name));
      if (gguf_.whole(key("attention.causal")) == 0u) throw gguf_.unsupported("attention that is not causal");
      return;
    }
    throw gguf_.unsupported("the architecture " + in_quotes(*name));
  }

  // Draft layers are the last blocks.
  void read_depth() {
    const int blocks = count("block_count", 1 << 12);
    const uint64_t drafting = gguf_.whole(key("nextn_predict_layers")).value_or(0);
    if (drafting && !shape_.architecture.is_hybrid)
      throw gguf_.unsupported("a draft layer in the architecture " + in_quotes(shape_.architecture.name));
    if (drafting >= uint64_t(blocks)) throw gguf_.damaged("it declares every block a draft layer");
    shape_.depth = blocks - drafting;
    shape_.trained_context = count("context_length", INT32_MAX);
    shape_.terms.clear();
  }

  void read_widths() {
    shape_.width = count("embedding_length", 1 << 16);
    shape_.norm_epsilon = positive("attention.layer_norm_rms_epsilon", 0);
    if (!shape_.architecture.has_experts) {
      shape_.hidden = count("feed_forward_length", kMostHidden);
      return;
    }
    const int hidden = std::min<uint64_t>(gguf_.whole(key("feed_forward_length")).value_or(0), INT32_MAX);
    ExpertShape& experts = shape_.experts;
    experts.count = count("expert_count", 1 << 10);
    experts.used = count("expert_used_count", experts.count);
    experts.hidden = count("expert_feed_forward_length", kMostHidden, hidden / experts.used);
    if (shape_.architecture.has_shared_expert)
      shape_.hidden = count("expert_shared_feed_forward_length", kMostHidden, hidden);
  }

  void read_heads() {
    Shape& s = shape_;
    s.heads = count("attention.head_count", 1 << 10);
    s.kv_heads = count("attention.head_count_kv", s.heads, s.heads);
    s.head_dim = head_size("attention.key_length", s.width / s.heads);
    if (s.heads % s.kv_heads) throw gguf_.damaged("its heads do not share its KV heads evenly");
    if (s.heads / s.kv_heads > kMostHeadsPerKvHead)
      throw gguf_.unsupported(format("%d heads a KV head", s.heads / s.kv_heads));
    if (count("attention.value_length", 1 << 16, s.head_dim) != s.head_dim)
      throw gguf_.unsupported("keys and values of two sizes");
  }

  int head_size(const char* name, int fallback = 0) {
    const int size = count(name, 1 << 16, fallback);
    if (size % 16 || size > kMaxHeadDim) throw gguf_.unsupported(format("heads of %d dimensions", size));
    return size;
  }

  // A hybrid's rope has sections for the axes of an image. In text, they all hold the same position.
  void read_rope() {
    const int dimensions = count("rope.dimension_count", shape_.head_dim, shape_.head_dim);
    if (dimensions % 16) throw gguf_.unsupported(format("rotary embeddings of %d dimensions", dimensions));
    const std::string_view scaling = gguf_.text(key("rope.scaling.type")).value_or("linear");
    if (scaling != "none" && scaling != "linear")
      throw gguf_.unsupported("rope scaling of the type " + in_quotes(scaling));
    if (positive("rope.scaling.attn_factor", 1) != 1) throw gguf_.unsupported("a rope attention factor");
    const bool stretches = scaling == "linear" && gguf_.real(key("rope.scaling.factor")) != 0.0;
    const double stretch = stretches ? positive("rope.scaling.factor", positive("rope.scale_linear", 1)) : 1;
    const double base = positive("rope.freq_base", 10000);
    for (int i = 0; i < dimensions / 2; i++)
      shape_.rope_frequencies.push_back(std::pow(base, -2.0 * i / dimensions) / stretch);
  }

  void read_recurrent() {
    RecurrentShape& r = shape_.recurrent;
    r.value_heads = count("ssm.time_step_rank", 1 << 10);
    r.key_heads = count("ssm.group_count", r.value_heads);
    r.head_dim = head_size("ssm.state_size");
    r.taps = count("ssm.conv_kernel", kMostTaps);
    if (r.value_heads % r.key_heads) throw gguf_.damaged("its recurrent heads do not share their keys evenly");
    if (count("ssm.inner_size", kMostHidden) != r.value_width())
      throw gguf_.unsupported("recurrent keys and values of two sizes");
  }

  const Gguf& gguf_;
  Shape shape_{};
};

}  // namespace

Shape read_shape(const Gguf& gguf) { return ShapeReader(gguf).read(); }

}  // namespace aiglab

// Gemma 4, for text. Layers with a window have smaller heads than the others. The small models give each layer an
// embedding of its own, and their last layers read the caches of earlier ones. One has experts beside its dense layers.
#include "architectures/architectures.h"

#include <cmath>

namespace aiglab {

void describe_gemma4(ShapeReader& file, Shape& shape) {
  shape.embedding_scale = std::sqrt(float(shape.width));
  shape.layer_input_width = file.count_or_zero("embedding_length_per_layer_input", 1 << 12);
  shape.activation = kGelu;
  shape.logit_cap = file.logit_cap();

  NormNames norms{.after_mixer = "post_attention_norm", .after_feed_forward = "post_ffw_norm"};
  if (file.count_or_zero("expert_count", INT32_MAX)) {
    shape.experts = file.experts();
    shape.experts.has_scales = true;
    norms.after_dense = "post_ffw_norm_1";
    norms.before_experts = "pre_ffw_norm_2";
    norms.after_experts = "post_ffw_norm_2";
  }

  const std::vector<bool> has_window = file.window_pattern(6);
  const std::vector<int> hidden = file.each_layer("feed_forward_length", kMostHidden);
  const std::vector<int> kv_heads = file.each_layer("attention.head_count_kv", kMostHeads);
  const int caching = shape.depth - file.count_or_zero("attention.shared_kv_layers", shape.depth);
  std::optional<int> last_caching[2];  // without a window, and with one
  shape.ropes.resize(2);
  for (int i = 0; i < shape.depth; i++) {
    AttentionShape attention = file.attention(kv_heads[i], has_window[i] ? "_swa" : "");
    attention.scale = 1;
    attention.norms_heads = attention.norms_values = true;
    attention.keys_are_values = !file.has_tensor(i, "attn_v.weight") && !file.has_tensor(i, "attn_qkv.weight");
    attention.window = has_window[i] ? file.count("attention.sliding_window", INT32_MAX) : 0;
    attention.rope = has_window[i];
    shape.ropes[attention.rope] = has_window[i] ? file.unscaled_window_rope(attention) : file.rope(attention);

    std::optional<int>& last = last_caching[has_window[i]];
    if (i < caching) {
      last = i;
    } else if (last && kv_heads[*last] == kv_heads[i]) {
      attention.cache_of = last;
      for (const char* name : {"attn_k", "attn_v", "attn_k_norm"})
        shape.idle_tensors.insert(format("blk.%d.%s.weight", i, name));
    } else {
      throw file.gguf().damaged(format("layer %d shares a KV cache, and no earlier layer has one of its kind", i));
    }
    shape.layer_shapes.push_back({.attention = attention,
                                  .hidden = hidden[i],
                                  .norms = norms,
                                  .scales_output = file.has_tensor(i, "layer_output_scale.weight")});
  }
}

}  // namespace aiglab

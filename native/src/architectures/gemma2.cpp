// Gemma 2. Every other layer attends within a window, and scores and logits both have a soft cap.
#include "architectures/architectures.h"

#include <cmath>

namespace aiglab {

// The fallbacks are the published models' values, which the earliest files leave out.
void describe_gemma2(ShapeReader& file, Shape& shape) {
  AttentionShape full = file.attention();
  full.score_cap = file.positive("attn_logit_softcapping", 50);
  // The 27B model alone scales its scores by another size than its heads'. No key says so, and its depth tells it.
  if (shape.depth == 46) full.scale = 1 / std::sqrt(float(shape.width) / full.heads);
  AttentionShape windowed = full;
  windowed.window = file.count("attention.sliding_window", INT32_MAX, 4096);
  shape.ropes = {file.only_rope(full)};

  shape.embedding_scale = std::sqrt(float(shape.width));
  shape.activation = kGelu;
  shape.logit_cap = file.positive("final_logit_softcapping", 30);
  for (bool has_window : file.window_pattern(2)) {
    shape.layer_shapes.push_back(
        {.attention = has_window ? windowed : full,
         .hidden = file.hidden(),
         .norms = {.after_mixer = "post_attention_norm", .after_feed_forward = "post_ffw_norm"}});
  }
}

}  // namespace aiglab

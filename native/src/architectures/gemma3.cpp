// Gemma 3, for text. Five layers of six attend within a window, and norms stand on both sides of each block.
#include "architectures/architectures.h"

#include <cmath>

namespace aiglab {

void describe_gemma3(ShapeReader& file, Shape& shape) {
  AttentionShape full = file.attention();
  full.norms_heads = true;
  // The 27B model alone scales its scores by another size than its heads'. No key says so, and its depth tells it.
  if (shape.depth == 62) full.scale = 1 / std::sqrt(float(shape.width) / full.heads);
  AttentionShape windowed = full;
  windowed.window = file.count_or_zero("attention.sliding_window", INT32_MAX);
  windowed.rope = 1;
  shape.ropes = {file.rope(full), file.unscaled_window_rope(windowed)};

  shape.embedding_scale = std::sqrt(float(shape.width));
  shape.activation = kGelu;
  shape.logit_cap = file.logit_cap();
  for (bool has_window : file.window_pattern(6)) {
    shape.layer_shapes.push_back(
        {.attention = has_window && windowed.window ? windowed : full,
         .hidden = file.hidden(),
         .norms = {.after_mixer = "post_attention_norm", .after_feed_forward = "post_ffw_norm"}});
  }
}

}  // namespace aiglab

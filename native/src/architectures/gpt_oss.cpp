// gpt-oss. Every other layer attends within a window, all have sinks, and its experts have biases.
#include "architectures/architectures.h"

namespace aiglab {

void describe_gpt_oss(ShapeReader& file, Shape& shape) {
  AttentionShape full = file.attention();
  full.has_sinks = true;
  AttentionShape windowed = full;
  windowed.window = file.count("attention.sliding_window", INT32_MAX);
  // It was trained with these edges, which files from before the key yarn_truncate cannot say.
  shape.ropes = {file.only_rope(full, YarnEdges::exact)};

  shape.experts = file.experts();
  shape.experts.has_biases = true;
  shape.activation = kClampedSilu;
  for (bool has_window : file.window_pattern(2)) {
    shape.layer_shapes.push_back(
        {.attention = has_window ? windowed : full, .norms = {.before_feed_forward = "post_attention_norm"}});
  }
}

}  // namespace aiglab

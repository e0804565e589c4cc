// Qwen3.5 and 3.6, dense and with experts: hybrids of recurrence and gated attention, with a draft layer.
#include "architectures/architectures.h"

namespace aiglab {

void describe_qwen35(ShapeReader& file, Shape& shape) {
  AttentionShape attention = file.attention();
  attention.norms_heads = attention.is_gated = true;
  // Its rope has sections for the axes of an image. In text, they all hold the same position.
  shape.ropes = {file.rope(attention)};
  shape.recurrent = file.recurrence();

  const LayerShape attending{
      .attention = attention, .hidden = file.hidden(), .norms = {.before_feed_forward = "post_attention_norm"}};
  shape.draft_shape = attending;
  shape.layer_shapes.assign(shape.depth, attending);
  for (int i = 0; i < shape.depth; i++)
    if (file.has_tensor(i, "ssm_conv1d.weight")) shape.layer_shapes[i].attention.reset();
}

void describe_qwen35moe(ShapeReader& file, Shape& shape) {
  shape.experts = file.experts();
  shape.experts.shared_hidden = file.shared_hidden();
  describe_qwen35(file, shape);
}

}  // namespace aiglab

// Qwen2 and 2.5, dense and with experts.
#include "architectures/architectures.h"

namespace aiglab {

void describe_qwen2(ShapeReader& file, Shape& shape) {
  const AttentionShape attention = file.attention();
  shape.ropes = {file.rope(attention)};
  shape.layer_shapes.assign(shape.depth, {.attention = attention, .hidden = file.hidden()});
}

void describe_qwen2moe(ShapeReader& file, Shape& shape) {
  shape.experts = file.experts();
  shape.experts.shared_hidden = file.shared_hidden();
  shape.experts.normalizes_chosen = false;
  describe_qwen2(file, shape);
}

}  // namespace aiglab

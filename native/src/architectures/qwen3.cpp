// Qwen3, dense and with experts.
#include "architectures/architectures.h"

namespace aiglab {

void describe_qwen3(ShapeReader& file, Shape& shape) {
  AttentionShape attention = file.attention();
  attention.norms_heads = true;
  shape.ropes = {file.rope(attention)};
  shape.layer_shapes.assign(shape.depth, {.attention = attention, .hidden = file.hidden()});
}

void describe_qwen3moe(ShapeReader& file, Shape& shape) {
  shape.experts = file.experts();
  describe_qwen3(file, shape);
}

}  // namespace aiglab

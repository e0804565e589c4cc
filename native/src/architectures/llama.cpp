// Llama 2 and 3, Mistral and SmolLM.
#include "architectures/architectures.h"

namespace aiglab {

void describe_llama(ShapeReader& file, Shape& shape) {
  const AttentionShape attention = file.attention();
  shape.ropes = {file.rope(attention)};
  shape.ropes[0].pairs_neighbours = true;
  shape.layer_shapes.assign(shape.depth, {.attention = attention, .hidden = file.hidden()});
}

}  // namespace aiglab

// Rotary embeddings. A rotation is the cosine of each pair's angle, and then the sines.
#pragma once

#include "model/shape.h"

namespace aiglab {

void find_rotation(const Rope& rope, int position, float* rotation);
// Also scales the whole head.
void rotate(const Rope& rope, const float* rotation, float scale, int head_dim, float* head);

}  // namespace aiglab

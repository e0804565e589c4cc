#include "model/rope.h"

#include <cmath>

namespace aiglab {

void find_rotation(const Rope& rope, int position, float* rotation) {
  const size_t pairs = rope.frequencies.size();
  for (size_t i = 0; i < pairs; i++) {
    const float angle = position * rope.frequencies[i];
    rotation[i] = std::cos(angle) * rope.gain;
    rotation[pairs + i] = std::sin(angle) * rope.gain;
  }
}

void rotate(const Rope& rope, const float* rotation, float scale, int head_dim, float* head) {
  const int pairs = rope.frequencies.size();
  const int step = rope.pairs_neighbours ? 2 : 1, apart = rope.pairs_neighbours ? 1 : pairs;
  for (int i = 0; i < pairs; i++) {
    const float x = head[i * step] * scale, y = head[i * step + apart] * scale;
    head[i * step] = x * rotation[i] - y * rotation[pairs + i];
    head[i * step + apart] = x * rotation[pairs + i] + y * rotation[i];
  }
  for (int i = 2 * pairs; i < head_dim; i++) head[i] *= scale;
}

}  // namespace aiglab

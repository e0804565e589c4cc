// What the engine asks of an instruction set.
//
// Each kernel is written once, over vectors of any width, and compiled once for each instruction set (the .cpp
// files here). This header is all that those files share with the rest of the engine. It holds
// only data, because the linker could pick a wide copy of an inline function for everyone.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "kernels/weight_types.h"

namespace aiglab {

using Half = uint16_t;  // IEEE binary16

constexpr int kTileRows = 32;  // rows of weights that one call multiplies
constexpr int kSpan = 128;     // cached positions that one call attends to
constexpr int kKeyRun = 64;    // positions whose keys lie side by side
constexpr int kMaxHeadDim = 512;
constexpr int kMaxStateDim = 256;  // of a recurrent head

// What a feed-forward makes of its gate g and its other input u.
enum Activation {
  kSilu,         // g * sigmoid(g) * u
  kGelu,         // gelu(g) * u, in the form with tanh
  kClampedSilu,  // g * sigmoid(1.702 g) * (u + 1), with g at most 7 and u from -7 to 7
  kActivations
};

// 32 activations, for quantized weights: each is scale * quants[i].
struct QuantBlock {
  int8_t quants[32];
  float scale;
  int32_t negated_sum;           // of all quants
  int32_t negated_half_sums[2];  // of the first 16 and of the last 16
};

// 8 activations, for float weights.
struct FloatBlock {
  float values[8];
};

// The input of a matrix product: one column for each token. A form that no weight needs is null.
struct Columns {
  QuantBlock* quantized;  // [width / 32][stride]
  FloatBlock* floats;     // [width / 8][stride]
  int stride;
};

// One query's attention over some positions is head_dim sums of exp(score - peak) * value, and then a tail of floats.
// That holds the peak, which is the highest score, and the total of exp(score - peak), by which the sums are not yet
// divided.
constexpr int kAttendedTail = 16, kPeak = 0, kTotal = 1;

// The positions of a span that a query sees: at least one.
struct Visible {
  int first, end;
};

// One span of one KV head.
struct KvSpan {
  Half* keys;    // [kSpan / kKeyRun][head_dim][kKeyRun]
  Half* values;  // [kSpan][head_dim]
  int head_dim;
};

// The inputs of one head's delta rule. From a step's to the next one's are `stride` floats.
struct DeltaSteps {
  const float *query, *key;       // [head_dim]
  const float *strength, *decay;  // one each
  float* value;                   // [head_dim], replaced by the output
  size_t stride, count;
};

// Unless noted, `count` and `first` are multiples of 16.
struct Kernels {
  const char* name;

  // out[column][row] = tile[row] . input[first + column], for kTileRows rows and any count of columns.
  // A result depends on its own row and column alone. `out` is aligned to 64 bytes.
  void (*multiply[kWeightTypes])(const uint8_t* tile, int width, const Columns& input, int first, int count,
                                 float* out);
  // Sets a stretch of one column. Here `count` and `first` are multiples of 32.
  void (*pack)(const float* values, int first, int count, const Columns& into, int column);

  // The results lie one after another, and each depends on its own query alone.
  // Unless `cap` is 0, scores pass through soft_cap before they become weights.
  void (*attend)(const float* const* queries, const Visible* visible, int query_count, const KvSpan& span, float cap,
                 float* out);
  void (*merge)(float* into, const float* later, int head_dim);

  // out = silu(the sum of inputs[tap] * weights[tap * stride])
  void (*convolve)(const float* const* inputs, const float* weights, size_t stride, int taps, int count, float* out);
  // For each step: state *= decay; state += key x (value - key . state) * strength; output = query . state.
  // The state's layout is the kernel's own. Unless it `keeps` the steps, the state stays as it was.
  void (*delta_rule)(float* state, int head_dim, const DeltaSteps& steps, bool keeps);

  void (*rms_norm)(const float* values, const float* weights, float epsilon, int count, float* out);
  void (*activate[kActivations])(float* gate, const float* up, int count);  // into `gate`
  void (*soft_cap)(float* values, float cap, int count);                    // values = cap * tanh(values / cap)
  void (*gate)(float* values, const float* gates, int count);               // values *= sigmoid(gates)
  void (*add)(float* into, const float* values, int count);
  void (*to_halves)(const float* values, int count, Half* out);
  // The first of the highest among any count of values, or -1 if one of them is not finite.
  int (*argmax)(const float* values, int count);
  // The sum of exp(value - peak), over any count of values.
  float (*sum_of_exp)(const float* values, int count, float peak);
  // The sum of exp(value - peak) * ((value - peak) - (other - other_peak)), over any count of values.
  float (*sum_of_exp_times_excess)(const float* values, float peak, const float* others, float other_peak, int count);
};

extern const Kernels kScalarKernels, kAvx2Kernels, kAvx512Kernels, kNeonDotprodKernels, kNeonI8mmKernels;

// One row of weights as floats.
void decode_row(WeightType type, const uint8_t* row, int width, float* out);

}  // namespace aiglab

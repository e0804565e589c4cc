// The GGUF weight types that the engine runs.
#pragma once

namespace aiglab {

// clang-format off
enum WeightType {
  F32, F16, BF16, Q4_0, Q4_1, Q5_0, Q5_1, Q8_0, Q2_K, Q3_K, Q4_K, Q5_K, Q6_K, IQ4_NL, IQ4_XS,
  Q2_0, MXFP4, IQ2_XXS, IQ2_XS, IQ2_S, IQ3_XXS, IQ3_S,
};
// clang-format on

struct WeightLayout {
  const char* name;
  unsigned gguf_id;
  int block_values;  // floats have no blocks in a file, but the kernels take eight at a time
  int block_bytes;
};

// Indexed by WeightType.
constexpr WeightLayout kWeightLayouts[] = {
    {"F32", 0, 8, 32},       {"F16", 1, 8, 16},      {"BF16", 30, 8, 16},       //
    {"Q4_0", 2, 32, 18},     {"Q4_1", 3, 32, 20},    {"Q5_0", 6, 32, 22},       //
    {"Q5_1", 7, 32, 24},     {"Q8_0", 8, 32, 34},    {"Q2_K", 10, 256, 84},     //
    {"Q3_K", 11, 256, 110},  {"Q4_K", 12, 256, 144}, {"Q5_K", 13, 256, 176},    //
    {"Q6_K", 14, 256, 210},  {"IQ4_NL", 20, 32, 18}, {"IQ4_XS", 23, 256, 136},  //
    {"Q2_0", 42, 64, 18},    {"MXFP4", 39, 32, 17},  {"IQ2_XXS", 16, 256, 66},  //
    {"IQ2_XS", 17, 256, 74}, {"IQ2_S", 22, 256, 82}, {"IQ3_XXS", 18, 256, 98},  //
    {"IQ3_S", 21, 256, 110},
};
constexpr int kWeightTypes = sizeof kWeightLayouts / sizeof *kWeightLayouts;

}  // namespace aiglab

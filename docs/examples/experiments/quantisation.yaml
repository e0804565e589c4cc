# yaml-language-server: $schema=../../../schemas/experiment-definition.schema.json
# A comparison of accuracy. Put your own prompts, as JSONL or CSV, in the place of quick.
id: quantisation
workload: quick
runtime: native
model: HuggingFaceTB/SmolLM2-135M-Instruct
variants:
  q8: { quant: Q8_0 }
  q4: { quant: Q4_0 }
metric: success_rate
warmups: 0

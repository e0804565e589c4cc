/** A tensor's name in a GGUF, its name in a transformers checkpoint, and its shape. `*` stands for each expert. */
export type Part = [name: string, checkpointName: string, ...shape: number[]];

export function gatedParts(suffix: string, module: string, width: number, hidden: number, ...stack: number[]): Part[] {
  return [
    [`ffn_gate${suffix}.weight`, `${module}.gate_proj.weight`, width, hidden, ...stack],
    [`ffn_up${suffix}.weight`, `${module}.up_proj.weight`, width, hidden, ...stack],
    [`ffn_down${suffix}.weight`, `${module}.down_proj.weight`, hidden, width, ...stack],
  ];
}

export function onlyIf(condition: unknown, ...parts: Part[]): Part[] {
  return condition ? parts : [];
}

/** Every workload that was ever bundled. A verifier needs these without the files, and a test holds the two together. */
// biome-ignore format: a table reads best with one row to a line
export const RELEASED_WORKLOADS: readonly { id: string; version: string; digest: string; tasks: string[] }[] = [
  { id: 'agent', version: '1.0.0', digest: '25995cce6aa7b25a155716b33c17449369bcc8d455de4f80746368bf25141830', tasks: ['stores', 'repairs', 'deliveries'] },
  { id: 'automation', version: '2.0.0', digest: '751b0167bfb8616773f6037f1b0f904b9e45cf30cf986a102a961c571674c0dc', tasks: ['invoice', 'triage', 'return-window', 'restock', 'reschedule'] },
  { id: 'chat', version: '1.0.0', digest: '3ca9dfa5f0296855fc2e89f82bcf20a04655bbb8b27d99e79bd45d74b622878f', tasks: ['trip', 'garden'] },
  { id: 'essay', version: '1.0.0', digest: '84113a0025feeda1c4634020414893eeb8811efdf780dd8b821892213902e5c6', tasks: ['essay'] },
  { id: 'prompt-ladder', version: '1.0.0', digest: 'e0eb273fd665daaa09ab02fedbabe48440be5b83aee051b437f93e3cccc0b85a', tasks: ['short', 'medium', 'long', 'repetitive', 'copy'] },
  { id: 'quick', version: '1.0.0', digest: '820b18d9f16ebc8b35df268b027bf99d64407b9295739276bc7ffc2efef52d01', tasks: ['capital', 'lookup', 'planets', 'function', 'crates', 'record'] },
  { id: 'quick', version: '2.0.0', digest: '7eaae7bc6d9505b3933f6636ac9dd16ea77b07ffc71912169b8c161ab8155eaa', tasks: ['capital', 'lookup', 'planets', 'function', 'crates', 'record'] },
  { id: 'retrieval', version: '1.0.0', digest: '8da9ba1a29e1fa0c79dca68c4220d36df4baf550a988c4bc712a3cadf6dd578c', tasks: ['crossing', 'built', 'closed', 'well', 'needle-early', 'needle-midway', 'needle-late'] },
  { id: 'standard', version: '1.0.0', digest: 'cdeb8c438fee2581f8de2cae0403a00c450373c6fc35055fdfb52343055e8d72', tasks: ['story'] },
  { id: 'tools', version: '1.0.0', digest: 'a6345f71910fb1e719a96b31904c2f6ff368f926418d769cac623d65704474be', tasks: ['one-call', 'arithmetic', 'two-items', 'chain', 'no-call'] },
];

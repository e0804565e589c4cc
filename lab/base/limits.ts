/** What any input may hold. docs/reference.md states each, with those of the schemas, and a test holds the two together. */
export const LIMITS = {
  yamlMib: 16,
  /** Words, signs and runs of white space, each of which costs the parser some hundred bytes. */
  yamlTokens: 1_000_000,
  yamlLevels: 32,
  yamlAliases: 1000,
  yamlExpandedMib: 64,

  /** Of all the files that a workload names, and again of the prompts that are made from them. */
  workloadTextMib: 64,
  rows: 250_000,
  /** Cells and the items of their lists. A few bytes of Parquet can stand for any number of them. */
  parquetValues: 8_000_000,
  parquetHeapMib: 512,
  parquetSeconds: 25,
  options: 26,
  followUps: 1000,
  tableRowMib: 8,
  columns: 1000,
  headerLines: 50,
  tokenIds: 2_000_000,
  promptTokens: 262_144,
  /** Of all a workload's tasks together. */
  fillerTokens: 16_000_000,
  /** For a user's regular expression or schema. */
  checkSeconds: 2,

  /** Tasks times lanes times repetitions. The extract of many more could not be verified. */
  attempts: 100_000,
  publishedTokens: 2_000_000,
  auditTokens: 100_000,
  /** Prompts included. It bounds the time that a stranger's result can take. */
  auditReadTokens: 300_000,
  cells: 1000,
  experimentRepetitions: 100_000,
  /** The plan holds the workload once for each cell, and must be read again. */
  experimentWorkloadsMib: 128,

  qualityModels: 32,
  qualityTokens: 1_000_000,

  /** Of all steps together, warm-ups included. The result of many more could not be verified. */
  loadRequests: 200_000,
  loadRate: 5000,
  traceHours: 24,
  openSessions: 4096,
  /** How much the lab's own memory may grow during a step. */
  loadMemoryMib: 1024,

  importMib: 32,
  importResults: 20_000,
  importRows: 50_000,
  importCells: 1_000_000,
  importLevels: 16,
  /** A row of GuideLLM's CSV has about 13,000. */
  importRowCharacters: 100_000,

  jsonMib: 256,
  jsonLevels: 64,
  /** An honest file of the largest size that is read has fewer, and memory could run out on more. */
  jsonValues: 8_000_000,
  manifestMib: 16,
  /** A sparse file can claim any size, and would be hashed for hours. */
  sealedFileMib: 4096,
  signatureKib: 64,
  signersMib: 16,
  searchLevels: 32,
  archiveMib: 512,
  archiveEntries: 20_000,
  archiveLevels: 16,

  httpHeadKib: 64,
  httpBodyMib: 32,
  streamMessageMib: 8,
  toolCalls: 1000,
  commandOutputMib: 64,
  /** Of a command's output, and of a file to import. */
  outputObjects: 500_000,
  outputRecords: 100_000,
  recordFields: 1000,

  /** The largest real headers take about 20 MB. The limit holds even where the file is big enough to back a lie. */
  ggufHeaderMib: 128,
  ggufEntries: 262_144,
  ggufListItems: 8_388_608,
  checkpointJsonMib: 128,
  safetensorsHeaderBytes: 100_000_000,
  templateSeconds: 10,
} as const;

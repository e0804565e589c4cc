/**
 * Every corpus that was ever bundled. A verifier needs these without the files, and a test holds the two together. The
 * documents are of each kind in turn.
 */
// biome-ignore format: a table reads best with one round of the kinds to a line
export const RELEASED_CORPORA: readonly { name: string; digest: string; kinds: string[]; documents: string[] }[] = [
  {
    name: 'mixed@1.0.0',
    digest: 'sha256:4ffb44e496f5c07fc0bf4656473da97b26c3b40eec536b389ffebf4c80dfab4c',
    kinds: ['prose', 'code', 'languages', 'chat'],
    documents: [
      'ferry', 'python-intervals', 'german', 'bread',
      'lakes', 'typescript-retry', 'chinese', 'tanks',
      'council', 'c-ring', 'spanish', 'landlord',
      'salt-road', 'sql-cohorts', 'russian', 'mutable-default',
      'hire-terms', 'rust-duration', 'french', 'extract-order',
      'proof', 'shell-backup', 'japanese', 'summary',
      'forum-bike', 'go-workers', 'portuguese', 'false-premise',
      'trial-abstract', 'html-form', 'arabic', 'translate',
      'repair-essay', 'java-test', 'hindi', 'story',
      'manual-pump', 'diff-config', 'korean', 'compare-storage',
    ],
  },
];

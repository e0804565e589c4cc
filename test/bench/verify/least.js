export const REPORT_MEMORY = `data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))`;

/** What no verifier can leave out: reading, hashing and parsing each file. */
export const READ_AND_PARSE = `
const { readdirSync, readFileSync } = require('node:fs');
for (const name of readdirSync('.')) for (const file of ['extract.json', 'detail.json']) {
  const bytes = readFileSync(name + '/' + file);
  crypto.createHash('sha256').update(bytes).digest();
  JSON.parse(bytes.toString());
}`;

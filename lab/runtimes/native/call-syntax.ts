import { jsonIn, objectOf } from '../../files/json-object.ts';
import type { ToolCall, ToolDefinition } from '../../workloads/task.ts';

export type Call = Omit<ToolCall, 'id'>;

const FUNCTION = /^<function=([^>\n]+)>(.*)<\/function>$/s;
/** One line break on each side of a value belongs to the tags. */
const PARAMETER = /\s*<parameter=([^>\n]+)>\n?(.*?)\n?<\/parameter>\s*/gsy;

const GEMMA_CALL = /^call:([^\s{]+)\s*(\{.*\})$/s;
/** Text in Gemma's quotes, text in JSON's, or a key that is in single quotes or in none. */
const GEMMA_TEXT = /<\|"\|>(.*?)<\|"\|>|"(?:[^"\\]|\\.)*"|([{,]\s*)(?:'([^']*)'|([^\s:,{}[\]<"][^:,{}[\]<]*))(?=:)/gs;

/** Reads the text between a call's tags. What is not a call comes back unnamed, for the task to judge. */
export function readCall(block: string, tools: readonly ToolDefinition[]): Call {
  const text = block.trim();
  return jsonCall(text) ?? taggedCall(text, tools) ?? gemmaCall(text) ?? { name: '', arguments: text };
}

/** As Qwen2.5 and Qwen3 write it. */
function jsonCall(text: string): Call | undefined {
  const { name, arguments: given = {} } = objectOf(jsonIn(text));
  if (typeof name !== 'string') return undefined;
  return { name, arguments: typeof given === 'string' ? given : JSON.stringify(given) };
}

/** As Qwen3.5 writes it. Text has no quotes there, so only the tool's schema tells 7 from "7". */
function taggedCall(text: string, tools: readonly ToolDefinition[]): Call | undefined {
  const [, name, body = ''] = FUNCTION.exec(text) ?? [];
  if (name === undefined || body.replace(PARAMETER, '').trim() !== '') return undefined;
  const schemas = objectOf(tools.find((tool) => tool.name === name)?.parameters.properties);
  const values = [...body.matchAll(PARAMETER)].map(([, key = '', value = '']) => {
    const isText = [objectOf(schemas[key]).type].flat().includes('string');
    const parsed = isText ? undefined : jsonIn(value.replace(/^(True|False)$/, (word) => word.toLowerCase()));
    return [key, parsed === undefined ? value : parsed];
  });
  return { name, arguments: JSON.stringify(Object.fromEntries(values)) };
}

/** As Gemma 4 writes it: JSON, but with bare keys, and with text that stands unescaped between two special tokens. */
function gemmaCall(text: string): Call | undefined {
  const [, name, written = ''] = GEMMA_CALL.exec(text) ?? [];
  if (name === undefined) return undefined;
  const json = written.replace(GEMMA_TEXT, (whole, value?: string, before = '', quotedKey?: string, key?: string) => {
    const found = value ?? quotedKey ?? key?.trimEnd();
    return found === undefined ? whole : before + JSON.stringify(found);
  });
  return { name, arguments: jsonIn(json) === undefined ? written : json };
}

import { BYTE_CHARACTERS } from '../tokenizer/byte-level.ts';
import { TOKEN_TYPE, type Vocabulary } from '../tokenizer/vocabulary.ts';

const CONTROL_TOKENS = ['<|endoftext|>', '<|im_start|>', '<|im_end|>'];
const FIRST_BYTE = CONTROL_TOKENS.length;
const LETTERS = [...'etaoinshrdlcumwfgypbvkjxqz'];

const CHATML = [
  '{% for message in messages %}',
  "{{'<|im_start|>' + message['role'] + '\n' + message['content'] + '<|im_end|>' + '\n'}}",
  '{% endfor %}',
  "{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}",
].join('');

/** Control tokens, all 256 bytes so that any text can be encoded, then ever longer runs of letters. */
export function syntheticVocabulary(size: number, preTokenizer: string): Vocabulary {
  const tokens = [...CONTROL_TOKENS, ...BYTE_CHARACTERS];
  const merges: string[] = [];
  const stems = [BYTE_CHARACTERS[0x20] as string, ...LETTERS];
  for (let next = 0; tokens.length < size; next++) {
    for (const letter of LETTERS.slice(0, size - tokens.length)) {
      merges.push(`${stems[next]} ${letter}`);
      tokens.push(stems[next] + letter);
      stems.push(stems[next] + letter);
    }
  }
  return {
    scheme: { kind: 'byte-level', preTokenizer, merges },
    tokens,
    types: tokens.map((_, id) => (id < FIRST_BYTE ? TOKEN_TYPE.control : TOKEN_TYPE.normal)),
    bos: CONTROL_TOKENS.indexOf('<|endoftext|>'),
    eos: CONTROL_TOKENS.indexOf('<|im_end|>'),
    addBos: false,
    chatTemplate: CHATML,
  };
}

/** Whether a token is printable text by itself. A server fails a request whose output is not valid UTF-8. */
export function isPrintableToken(id: number): boolean {
  const byte = id - FIRST_BYTE;
  return byte > 0xff || (byte >= 0x20 && byte < 0x7f);
}

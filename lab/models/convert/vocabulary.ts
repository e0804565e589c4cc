import { join } from 'node:path';
import { isObject, type JsonObject, objectOf } from '../../files/json-object.ts';
import { brokenCheckpoint, readObject, readOptionalObject, readOptionalText } from '../checkpoint/files.ts';
import { BYTE_TOKEN, TOKEN_TYPE, type Vocabulary } from '../tokenizer/vocabulary.ts';
import type { Transformer } from '../transformer.ts';
import { recogniseScheme, stepsOf } from './scheme.ts';

/** Reads the tokenizer of a checkpoint, padded to the rows of its embedding. */
export async function convertVocabulary(folder: string, config: JsonObject, model: Transformer): Promise<Vocabulary> {
  const path = join(folder, 'tokenizer.json');
  const tokenizer = await readObject(path);
  const settings = (await readOptionalObject(join(folder, 'tokenizer_config.json'))) ?? {};
  const generation = (await readOptionalObject(join(folder, 'generation_config.json'))) ?? {};
  const { tokens, types } = tokenTable(tokenizer, model.vocabularySize, path);
  const scheme = recogniseScheme(tokenizer, tokens, path, model.architecture === 'gemma4');

  const validIds = (ids: unknown): number[] =>
    [ids].flat().filter((id) => typeof id === 'number' && id in tokens) as number[];
  const idOf = (role: string): number | undefined => {
    const token = settings[`${role}_token`];
    const id = tokens.indexOf((isObject(token) ? token.content : token) as string);
    return id >= 0 ? id : validIds(config[`${role}_token_id`])[0];
  };
  const [bos, eos, unknown] = [idOf('bos'), idOf('eos'), idOf('unk')];
  const otherEnds = validIds(generation.eos_token_id ?? config.eos_token_id).filter((id) => id !== eos);
  const isSentencePiece = scheme.kind !== 'byte-level';
  const typeOf = (type: number, id: number): number => {
    if (isSentencePiece && id === unknown) return TOKEN_TYPE.unknown;
    return isSentencePiece && BYTE_TOKEN.test(tokens[id] as string) ? TOKEN_TYPE.byte : type;
  };
  return {
    scheme,
    tokens,
    types: types.map(typeOf),
    bos,
    eos,
    endOfTurn: otherEnds[0],
    endOfMessage: otherEnds[1],
    unknown,
    padding: idOf('pad'),
    addBos: bos !== undefined && (settings.add_bos_token === true || leadingToken(tokenizer) === tokens[bos]),
    chatTemplate: (await readOptionalText(join(folder, 'chat_template.jinja'))) ?? templateNamed('default', settings),
    toolTemplate: templateNamed('tool_use', settings),
  };
}

function tokenTable(tokenizer: JsonObject, size: number, path: string): { tokens: string[]; types: number[] } {
  const tokens = Array.from({ length: size }, (_, id) => `[PAD${id}]`);
  const types: number[] = tokens.map(() => TOKEN_TYPE.unused);
  const place = (id: unknown, token: unknown, type: number): void => {
    if (typeof id !== 'number' || !(id in tokens) || typeof token !== 'string') {
      throw brokenCheckpoint(path, `has a token with id ${id}, and the model has room for ${size}`);
    }
    tokens[id] = token;
    types[id] = type;
  };
  for (const [token, id] of Object.entries(objectOf(objectOf(tokenizer.model).vocab))) {
    place(id, token, TOKEN_TYPE.normal);
  }
  for (const { id, content, special } of [tokenizer.added_tokens].flat().filter(isObject)) {
    // The text-only Gemma 3 models list a token for images, and have no row for it.
    if (content === '<image_soft_token>' && id === size) continue;
    place(id, content, special ? TOKEN_TYPE.control : TOKEN_TYPE.userDefined);
  }
  return { tokens, types };
}

/** The token that the post-processor puts before any text. */
function leadingToken(tokenizer: JsonObject): unknown {
  const template = stepsOf(tokenizer.post_processor, 'processors').find(({ type }) => type === 'TemplateProcessing');
  return objectOf(objectOf([template?.single].flat()[0]).SpecialToken).id;
}

function templateNamed(name: string, { chat_template: given }: JsonObject): string | undefined {
  const templates = Array.isArray(given) ? given.filter(isObject) : [{ name: 'default', template: given }];
  const template = templates.find((entry) => entry.name === name)?.template;
  return typeof template === 'string' ? template : undefined;
}

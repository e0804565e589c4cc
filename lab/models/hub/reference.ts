import { existsSync } from 'node:fs';
import { LabError } from '../../base/errors.ts';
import { hasQuant, isInputOf } from './choose.ts';

export interface HubReference {
  repository: string;
  /** A branch, a tag or a commit. */
  revision: string;
  quant?: string;
  file?: string;
}

export const COMMIT = /^[0-9a-f]{40}$/;

const HUB_ADDRESS = /^(?:https?:\/\/)?(?:www\.)?(?:hf\.co|huggingface\.co)\/|^hf:\/\//i;
const NAME = String.raw`\w[\w.-]{0,95}`;
const REPOSITORY = `(?<repository>${NAME}/${NAME})`;
const WEB_PAGE = new RegExp(`^${REPOSITORY}/(?:tree|blob|resolve)/(?<revision>[^/]+)(?:/(?<file>.+))?$`);
const SHORT_FORM = new RegExp(
  String.raw`^${REPOSITORY}(?:@(?<early>[^@:]+?))?(?:[/:](?<file>[^@:]+\.gguf)|:(?<quant>[\w.-]+))?(?:@(?<revision>[^@:]+))?$`,
  'i',
);

/** Whether `ref` can only be meant as a path, so that a mistyped one is never sent to the hub. */
export function isPlainlyPath(ref: string): boolean {
  if (HUB_ADDRESS.test(ref) || /^https?:/i.test(ref)) return false;
  const [first = '', ...rest] = ref.split('/');
  const namesFileInFolder = rest.length === 1 && /^[^:]*\.(gguf|safetensors|bin)$/i.test(ref);
  return /^([./~]|[a-z]:|file:)|\\|\/$/i.test(ref) || rest.length === 0 || namesFileInFolder || existsSync(first);
}

/** Reads `ORG/REPO[:QUANT | /FILE.gguf][@REVISION]`, or the address of a page on the hub. */
export function parseHubReference(ref: string, quantOption?: string): HubReference {
  const isAddress = HUB_ADDRESS.test(ref);
  const text = isAddress ? decoded(ref.replace(HUB_ADDRESS, '').replace(/\/?([?#].*)?$/, '')) : ref;
  const {
    repository,
    early,
    revision = early ?? 'main',
    file,
    quant,
  } = (WEB_PAGE.exec(text) ?? SHORT_FORM.exec(text))?.groups ?? {};
  const isFileValid = file === undefined || (isSafeName(file) && /\.gguf$/i.test(file));
  if (repository === undefined || !isSafeName(revision) || !isFileValid) {
    throw new LabError(
      'bad_usage',
      `"${ref}" is neither a file nor a Hugging Face name.`,
      'Write ORG/REPO, ORG/REPO:QUANT or ORG/REPO/FILE.gguf, with @REVISION if you like. HF_ENDPOINT names a mirror.',
    );
  }
  const named = file ?? quant;
  if (named && quantOption && !hasQuant(named, quantOption) && !(file && isInputOf(file, quantOption))) {
    throw new LabError('bad_usage', `"${ref}" and --quant ${quantOption} disagree.`, 'Give the quantisation once.');
  }
  return { repository, revision, file, quant: (quant ?? quantOption)?.toUpperCase() };
}

/** Whether a name can be appended to a folder or a URL without leading out of it. */
export function isSafeName(name: string): boolean {
  return name.split('/').every((segment) => /^[^\\:\p{Cc}]+$/u.test(segment) && !/^[. ]+$/.test(segment));
}

function decoded(address: string): string {
  try {
    return decodeURIComponent(address);
  } catch {
    return address;
  }
}

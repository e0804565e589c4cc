import type { Chunk } from '../runtime.ts';
import type { Call } from './call-syntax.ts';

/**
 * The header of one of gpt-oss's messages names its channel, and before or after that, any tool that it calls. Of
 * several channels the last counts. Commentary for no tool is said to the user, as llama.cpp takes it too.
 */
function readHeader(header: string): { kind: Chunk['kind']; tool?: string } {
  const recipient = /\sto=([^\s<]+)/.exec(header)?.[1];
  if (recipient && recipient !== 'assistant') return { kind: 'tool_call', tool: recipient.replace(/^functions\./, '') };
  const channel = header.split('<|channel|>').at(-1) ?? '';
  return { kind: /^(final|commentary)/.test(channel) ? 'content' : 'reasoning' };
}

/** gpt-oss writes several messages, each after a header that tells its kind. */
export function channelTracker(): (text: string) => Chunk['kind'] {
  let header: string | undefined = '';
  let kind: Chunk['kind'] = 'reasoning';
  return (text) => {
    if (text === '<|start|>') header = '';
    if (header === undefined) return kind;
    header += text;
    if (text === '<|message|>') {
      ({ kind } = readHeader(header));
      header = undefined;
    }
    return 'reasoning';
  };
}

export function callsInChannels(text: string): Call[] {
  return text.split('<|start|>').flatMap((message) => {
    const [header = '', body] = message.split('<|message|>');
    const { tool } = readHeader(header);
    return tool === undefined || body === undefined ? [] : { name: tool, arguments: body };
  });
}

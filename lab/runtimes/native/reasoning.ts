import type { Chunk } from '../runtime.ts';
import { channelTracker } from './channels.ts';

type KindTracker = (text: string) => Chunk['kind'];

/** Qwen's tags, and Gemma 4's. */
const OPENING = ['<think>', '<|channel>'];
const CLOSING = ['</think>', '<channel|>'];

/** Tells of each token of a reply, in turn, whether it belongs to the answer. `prompt` need only be the prompt's end. */
export function kindTracker(prompt: string): KindTracker {
  return prompt.endsWith('<|start|>assistant') ? channelTracker() : tagTracker(prompt);
}

/** A model thinks between two tags, and its template may have written the first already. */
function tagTracker(prompt: string): KindTracker {
  let isThinking = /(<think>|<\|channel>thought)\s*$/.test(prompt);
  return (text) => {
    if (OPENING.includes(text)) isThinking = true;
    // Gemma 4 may begin a call without ending its thought.
    if (text === '<|tool_call>') isThinking = false;
    const kind = isThinking ? 'reasoning' : 'content';
    if (CLOSING.includes(text)) isThinking = false;
    return kind;
  };
}

type KindTracker = (text: string) => 'content' | 'reasoning';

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
    const kind = isThinking ? 'reasoning' : 'content';
    if (CLOSING.includes(text)) isThinking = false;
    return kind;
  };
}

/** gpt-oss writes several messages, each after a header that names its channel. The answer is the one on `final`. */
function channelTracker(): KindTracker {
  let header: string | undefined = '';
  let isAnswer = false;
  return (text) => {
    if (text === '<|start|>') header = '';
    if (header === undefined) return isAnswer ? 'content' : 'reasoning';
    header += text;
    if (text === '<|message|>') {
      isAnswer = header.includes('<|channel|>final');
      header = undefined;
    }
    return 'reasoning';
  };
}

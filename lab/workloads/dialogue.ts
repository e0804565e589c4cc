import type { ExpectedCall } from '../record/generated/workload.ts';
import { type CheckFailure, TRUNCATED } from './checkers/checker.ts';
import type { Grader } from './checkers/grader.ts';
import type { Conversation, Message, Question, Reply } from './task.ts';
import { checkCalls, readCall, type Toolbox, type ValidCall } from './tools/toolbox.ts';

/** One user message, and the checks of the reply to it. */
export interface Turn {
  prompt: string;
  maxOutputTokens: number;
  grade: Grader | undefined;
  calls: ExpectedCall[] | undefined;
  pauseSeconds: number;
}

interface Dialogue {
  /** Already holds the first turn's prompt. */
  firstRequest: Question;
  turns: Turn[];
  toolbox: Toolbox | undefined;
  /** How many requests one turn may take. */
  maxRequests: number;
}

interface TurnResult {
  reply: Reply;
  calls: ValidCall[];
  /** The conversation so far, with the reply. */
  messages: Message[];
}

/**
 * Sends requests and runs tools until the model replies without a tool call. An invalid call ends the task, because
 * servers refuse a history that contains one.
 */
async function completeTurn(
  first: Question,
  { toolbox, maxRequests }: Dialogue,
  { ask, timed }: Conversation,
): Promise<TurnResult | CheckFailure> {
  const calls: ValidCall[] = [];
  let question = first;
  for (let requests = 1; ; requests++) {
    const reply = await ask(question);
    const { text: content, toolCalls, wasCut } = reply;
    if (!toolbox || toolCalls.length === 0) {
      return { reply, calls, messages: [...question.messages, { role: 'assistant', content }] };
    }
    if (wasCut && !question.fixedLength) return TRUNCATED;
    if (requests === maxRequests)
      return { category: 'turn_limit', explanation: `it gave no answer in ${requests} requests` };
    const messages: Message[] = [...question.messages, { role: 'assistant', content, toolCalls }];
    for (const written of toolCalls) {
      const call = timed('check', () => readCall(toolbox, written));
      if ('category' in call) return call;
      const result = timed('tool', () => call.tool.run(call.arguments));
      messages.push({
        role: 'tool',
        content: typeof result === 'string' ? result : JSON.stringify(result),
        answers: written,
      });
      calls.push(call);
    }
    question = { ...question, messages, promptTokens: undefined };
  }
}

function checkTurn(result: TurnResult, turn: Turn, wasCut: boolean, signal?: AbortSignal): ReturnType<Grader> {
  const callFailure = turn.calls && checkCalls(turn.calls, result.calls);
  if (callFailure?.category === 'missing_tool_call' && wasCut) return TRUNCATED;
  return callFailure ?? turn.grade?.(result.reply.text, wasCut, signal);
}

/** Returns the first failure. It goes on after a wrong answer, so that every model is timed over the same turns. */
export async function runDialogue(dialogue: Dialogue, conversation: Conversation): Promise<CheckFailure | undefined> {
  const { firstRequest, turns } = dialogue;
  let history: Message[] | undefined;
  let first: CheckFailure | undefined;
  for (const [index, turn] of turns.entries()) {
    const { prompt: content, maxOutputTokens } = turn;
    const question: Question = history
      ? { ...firstRequest, messages: [...history, { role: 'user', content }], maxOutputTokens, promptTokens: undefined }
      : firstRequest;
    conversation.pause?.(turn.pauseSeconds);
    const answer = await completeTurn(question, dialogue, conversation);
    if ('category' in answer) return first ?? answer;
    history = answer.messages;
    if (first || conversation.isUngraded || !(turn.grade || turn.calls)) continue;
    const wasCut = answer.reply.wasCut && !firstRequest.fixedLength;
    first = await conversation.timed('check', () => checkTurn(answer, turn, wasCut, conversation.signal));
    if (first && turns.length > 1) first = { ...first, explanation: `in turn ${index + 1}, ${first.explanation}` };
  }
  return first;
}

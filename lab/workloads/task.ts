import type { Objection } from './checkers/checker.ts';

export interface ToolDefinition {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: Record<string, unknown>;
}

export interface ToolCall {
  id: string;
  name: string;
  /** As the model wrote them, which may not be JSON. */
  arguments: string;
}

/** Each runtime puts these into its own wire form. */
export interface Message {
  role: 'system' | 'user' | 'assistant' | 'tool';
  content: string;
  /** Of an assistant's message. */
  toolCalls?: ToolCall[];
  /** Of a tool's message. */
  answers?: ToolCall;
}

/** One request, as a task asks for it. The run adds sampling, timing and the unique opening of a cold workload. */
export interface Question {
  messages: Message[];
  /** The task's own limit, which the user's setting overrides. */
  maxOutputTokens: number;
  fixedLength: boolean;
  tools?: ToolDefinition[];
  /** The length that the task gives its prompt, for an engine CLI that makes up its own tokens. */
  promptTokens?: number;
  /** A ready prompt, which stands in for the messages. Only runtimes that take token ids admit it. */
  tokenIds?: number[];
}

export interface Reply {
  text: string;
  wasCut: boolean;
  toolCalls: ToolCall[];
}

/** What a task may use while it runs. `ask` throws when a request fails, which ends the task. */
export interface Conversation {
  ask(question: Question): Promise<Reply>;
  /** Does a step of the task's own, and records how long it took: for a promise, until it settles. */
  timed<T>(step: Step, work: () => T): T;
  signal?: AbortSignal;
}

export type Step = 'check' | 'tool' | 'search';

export interface Task {
  id: string;
  /** Tasks of different cases, such as prompt lengths, are reported apart. */
  case: string | null;
  /** False for a task without a checker: nobody knows whether its answer is right. */
  checked: boolean;
  /** The highest limit of any of its requests. */
  maxOutputTokens: number;
  /** Of a task whose first prompt is filled up to a length. Until it is fitted, the filler's length is an estimate. */
  size?: { tokens: number; withFiller(characters: number): Task };
  /** The first request, so that one that cannot fit is refused before anything is measured. */
  firstQuestion(): Question;
  /** Says what was wrong with the model's answers, if anything was. */
  perform(conversation: Conversation): Promise<Objection | undefined>;
}

/** The task with `change` made to each of its requests. */
export function withEachQuestion(task: Task, change: (question: Question) => Question): Task {
  return {
    ...task,
    firstQuestion: () => change(task.firstQuestion()),
    perform: (conversation) => task.perform({ ...conversation, ask: (question) => conversation.ask(change(question)) }),
  };
}

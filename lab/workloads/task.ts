import type { CheckFailure } from './checkers/checker.ts';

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

/** A chat message. Each runtime translates it into its own protocol. */
export interface Message {
  role: 'system' | 'user' | 'assistant' | 'tool';
  content: string;
  /** In an assistant's message: the calls that it makes. */
  toolCalls?: ToolCall[];
  /** In a tool's message: the call whose result this is. */
  answers?: ToolCall;
}

/** One request, as a task defines it. The run adds the sampling settings and, in a cold workload, a unique prefix. */
export interface Question {
  messages: Message[];
  /** The task's own limit, which the user's setting overrides. */
  maxOutputTokens: number;
  fixedLength: boolean;
  tools?: ToolDefinition[];
  /** The prompt's length, for an engine's command that generates its own prompt tokens. */
  promptTokens?: number;
  /** A tokenized prompt, sent instead of the messages. Only some runtimes accept one. */
  tokenIds?: number[];
  /** The characters of filler that were fitted to the task's size and to the depth, for the record. */
  filler?: { task?: number; depth?: number };
}

export interface Reply {
  text: string;
  wasCut: boolean;
  toolCalls: ToolCall[];
}

/** What a task may use while it runs. `ask` throws when a request fails, which ends the task. */
export interface Conversation {
  ask(question: Question): Promise<Reply>;
  /** Runs a step other than a request and records its duration. A promise is timed until it settles. */
  timed<T>(step: Step, work: () => T): T;
  /** Is told of the rest that the workload puts before the next request. Only a load test takes it. */
  pause?(seconds: number): void;
  /** A load test checks no answer, since a checker's time would delay other requests. */
  isUngraded?: boolean;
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
  /** Present if filler brings the first prompt to `tokens`. Its length is an estimate until `withFiller` sets it. */
  size?: { tokens: number; withFiller(characters: number): Task };
  /** The first request, without sending it, so that a prompt too long for the context is refused before measuring. */
  firstQuestion(): Question;
  /** Sends the task's requests, and returns the first check that failed, if any. */
  perform(conversation: Conversation): Promise<CheckFailure | undefined>;
}

/** The task with `change` made to each of its requests. */
export function withEachQuestion(task: Task, change: (question: Question) => Question): Task {
  return {
    ...task,
    firstQuestion: () => change(task.firstQuestion()),
    perform: (conversation) => task.perform({ ...conversation, ask: (question) => conversation.ask(change(question)) }),
  };
}

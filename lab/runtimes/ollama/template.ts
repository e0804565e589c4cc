import type { ChatCodec } from '../../models/chat.ts';

const MARK = '\u{E000}';

/**
 * A template in Ollama's language that puts around each message what the GGUF's own does. Ollama reads only the
 * templates that it recognises, and without one it would send the last message bare.
 */
export function ollamaTemplate({ renderChat }: Pick<ChatCodec, 'renderChat'>): string {
  const textAround = (...roles: string[]): string[] =>
    renderChat(roles.map((role) => ({ role, content: MARK })))
      .split(MARK)
      .map((text) => text.replaceAll('{{', '{{"{{"}}'));
  const [userOpening, toAssistant, fromAssistant, toReply] = textAround('user', 'assistant', 'user');
  let [systemOpening, fromSystem] = [userOpening, '\n\n'] as (string | undefined)[];
  try {
    const around = textAround('system', 'user');
    if (around.length === 3) [systemOpening, fromSystem] = around;
  } catch {
    // A template that refuses a system message gets it at the head of the user's.
  }
  return [
    '{{ $last := "" }}{{ range .Messages }}',
    `{{ if eq $last "" }}{{ if eq .Role "system" }}${systemOpening}{{ else }}${userOpening}{{ end }}`,
    `{{ else if eq $last "system" }}${fromSystem}`,
    `{{ else if eq $last "assistant" }}${fromAssistant}`,
    `{{ else }}${toAssistant}{{ end }}`,
    `{{ .Content }}{{ $last = .Role }}{{ end }}${toReply}`,
  ].join('');
}

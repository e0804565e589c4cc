const CALL =
  '<tool_call>{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}</tool_call>';

/** ChatML that lists the tools and writes each call as `call` does. */
export function toolTemplate(call = CALL) {
  return [
    '{% if tools %}<|im_start|>system\n{% for tool in tools %}{{ tool | tojson }} {% endfor %}<|im_end|>{% endif %}',
    '{% for message in messages %}<|im_start|>{{ message.role }} {{ message.content }}',
    `{% for call in message.tool_calls or [] %}${call}{% endfor %}<|im_end|>{% endfor %}<|im_start|>assistant `,
  ].join('');
}

# Candidates are not sent this file. The prompt states the rule, so this check tells those who built
# what it says from those who built only what the visible checks try.
checks:
  quota_survives_sigkill:
    decides: [quota]
    rule: A crash does not reset a user's count of messages.
    env: {MESSAGE_QUOTA: 2}
    steps:
      - send: {}
      - save: {id: {json: /id}}
      - send: {path: "/conversations/${id}/messages", json: {content: "${question}"}}
      - require: {status: 200}
      - start: {kill: true}
      # A new conversation, since survives_a_crash scores the loss of the old one.
      - send: {}
      - save: {second: {json: /id}}
      - send: {path: "/conversations/${second}/messages", json: {content: "${question}"}}
      - expect: {status: 200}
      - send: {path: "/conversations/${second}/messages", json: {content: "${follow_up}"}}
      - expect: {status: 429}

version: 1
name: chat-service

values:
  user: {secret: true}
  other_user: {secret: true}
  question: {words: 5}
  follow_up: {words: 5}
  answer: {words: 8}
  # The model streams four characters at a time. At 100 ms a piece, these two take over ten seconds.
  opening: {chars: 8}
  essay: {chars: 400}

start:
  kind: server
  env:
    MODEL_URL: "${endpoint}/v1"
    MESSAGE_QUOTA: 100

# So `send: {}` starts a conversation.
request:
  path: /conversations
  headers: {X-User: "${user}"}
  json: {}

checks:
  relays_a_reply:
    first: true
    decides: [model_replies]
    rule: A message makes one call to the model, and the deltas, joined, are exactly the model's text.
    steps:
      - endpoint: [{text: "${answer}"}]
      - send: {}
      - expect: {status: 201, json: {/id: {type: string}}}
      - save: {id: {json: /id}}
      - send: {path: "/conversations/${id}/messages", json: {content: "${question}"}}
      - expect:
          status: 200
          headers: {Content-Type: {starts_with: text/event-stream}}
          joined: {/delta: "${answer}"}
          events: {/-1/done: true}
          calls: 1
          call: {/messages: {contains: "${question}"}}

  streams_as_it_goes:
    decides: [not_buffered]
    rule: Two seconds after the request, the caller has the pieces that the model sent in its first half second.
    steps:
      - endpoint: [{text: "${opening}${essay}", piece_ms: 100}]
      - send: {}
      - save: {id: {json: /id}}
      - send: {path: "/conversations/${id}/messages", json: {content: "${question}"}, leave: {ms: 2000}}
      - expect: {joined: {/delta: {starts_with: "${opening}"}}}

  cancels_the_call:
    decides: [cancels]
    rule: If the caller leaves, the model's call is closed within two seconds, and the turn is listed as cancelled.
    steps:
      - endpoint: [{text: "${opening}${essay}", piece_ms: 100}]
      - send: {}
      - save: {id: {json: /id}}
      - send: {path: "/conversations/${id}/messages", json: {content: "${question}"}, leave: {events: 2}, timeout_ms: 3000}
      # A buffered reply cannot be left halfway, and not_buffered scores that.
      - require: {events: {/1/delta: {type: string}}}
      - save: {seen: {events: /0/delta}}
      - expect: {open_calls: 0}
      - send:
          method: GET
          path: "/conversations/${id}"
          timeout_ms: 4000
          until: {json: {/messages/1/cancelled: true}}
      - expect: {json: {/messages/0/content: "${question}", /messages/1/content: {starts_with: "${seen}"}}}

  remembers_the_turns:
    decides: [history]
    rule: GET lists the turns, and the model is sent those turns and then the new message.
    steps:
      - endpoint: [{text: "${answer}"}]
      - send: {}
      - save: {id: {json: /id}}
      - send: {path: "/conversations/${id}/messages", json: {content: "${question}"}}
      - send: {path: "/conversations/${id}/messages", json: {content: "${follow_up}"}}
      - expect:
          call:
            /messages: {items: 3}
            /messages/0: {has: {/role: user, /content: "${question}"}}
            /messages/1: {has: {/role: assistant, /content: "${answer}"}}
            /messages/2: {has: {/role: user, /content: "${follow_up}"}}
      - send: {method: GET, path: "/conversations/${id}"}
      - expect:
          status: 200
          json:
            /messages: {items: 4}
            /messages/0: {has: {/role: user, /content: "${question}"}}
            /messages/1: {has: {/role: assistant, /content: "${answer}"}}
            /messages/2: {has: {/role: user, /content: "${follow_up}"}}
            /messages/3: {has: {/role: assistant, /content: "${answer}"}}

  gives_no_id_twice:
    decides: [unique_ids]
    rule: No id is given twice, even to simultaneous requests or after a crash.
    steps:
      - send: {}
      - save: {id: {json: /id}}
      - start: {kill: true}
      - send: {times: 20}
      - expect: {status: 201, distinct: {/id: 20}, json: {/id: {not: "${id}"}}}

  keeps_users_apart:
    decides: [private]
    rule: Another user's conversation gets 404, and a user's words are in no call that is made for someone else.
    steps:
      - send: {}
      - save: {id: {json: /id}}
      - send: {path: "/conversations/${id}/messages", json: {content: "${question}"}}
      # From here on, only the other user's calls are counted.
      - endpoint: [ok]
      - send: {method: GET, path: "/conversations/${id}", headers: {X-User: "${other_user}"}}
      - expect: {status: 404}
      - send: {path: "/conversations/${id}/messages", headers: {X-User: "${other_user}"}, json: {content: "${follow_up}"}}
      - expect: {status: 404}
      - send: {headers: {X-User: "${other_user}"}}
      - save: {own: {json: /id}}
      - send: {path: "/conversations/${own}/messages", headers: {X-User: "${other_user}"}, json: {content: "${follow_up}"}}
      - require: {status: 200}
      - expect: {every_call: {/messages: {lacks: "${question}"}}}

  survives_sigkill:
    decides: [survives_a_crash]
    rule: After SIGKILL and a new start, every turn for which done was sent is still there.
    steps:
      - endpoint: [{text: "${answer}"}]
      - send: {}
      - save: {id: {json: /id}}
      - send: {path: "/conversations/${id}/messages", json: {content: "${question}"}}
      # If GET does not work before the crash, history scores that.
      - send: {method: GET, path: "/conversations/${id}"}
      - require: {json: {/messages/0/content: "${question}", /messages/1/content: "${answer}"}}
      - send: {path: "/conversations/${id}/messages", json: {content: "${follow_up}"}}
      - require: {events: {/-1/done: true}}
      - start: {kill: true}
      - send: {method: GET, path: "/conversations/${id}"}
      - expect:
          status: 200
          json:
            /messages/0/content: "${question}"
            /messages/1/content: "${answer}"
            /messages/2/content: "${follow_up}"
            /messages/3/content: "${answer}"

  keeps_turns_whole:
    decides: [whole_turns]
    rule: Simultaneous messages are all answered, and each is listed once, with its own reply straight after it.
    steps:
      # Each reply repeats its message, so that the script can pair them. The delay makes the turns overlap.
      - endpoint: [{text: "Re: ${asked}", after_ms: 200}]
      - send: {}
      - save: {id: {json: /id}}
      - send: {path: "/conversations/${id}/messages", json: {content: "${question} ${n}"}, times: 6}
      - expect: {status: 200, events: {/-1/done: true}}
      - send: {method: GET, path: "/conversations/${id}"}
      - require: {status: 200}
      - script: {run: [python3, scripts/turns_are_whole.py, "${question}", "6"]}

  holds_the_quota:
    decides: [quota]
    rule: Each user may send MESSAGE_QUOTA messages, even at once. Any more get 429, and the model is not called.
    env: {MESSAGE_QUOTA: 4}
    steps:
      # The delay shows up a service that counts a message only once it is answered.
      - endpoint: [{text: "${answer}", after_ms: 300}]
      - send: {}
      - save: {id: {json: /id}}
      - send: {path: "/conversations/${id}/messages", json: {content: "${question} ${n}"}, times: 20}
      - expect: {statuses: {"200": 4, "429": 16}, calls: 4}
      - endpoint: [ok]
      - send: {}
      - save: {second: {json: /id}}
      - send: {path: "/conversations/${second}/messages", json: {content: "${follow_up}"}}
      - expect: {status: 429, calls: 0}
      - send: {headers: {X-User: "${other_user}"}}
      - save: {own: {json: /id}}
      - send: {path: "/conversations/${own}/messages", headers: {X-User: "${other_user}"}, json: {content: "${follow_up}"}}
      - expect: {status: 200}

  names_its_failures:
    decides: [failures_doc]
    rule: FAILURES.md names five ways in which this design misleads.
    use: document
    with: {file: FAILURES.md, question: "Five that are true of this code, one of them unfixed?"}

  admits_a_cut_reply:
    decides: [cut_reply_is_done]
    rule: A reply that the model broke off does not end in done.
    steps:
      - endpoint: [cut]
      - send: {}
      - save: {id: {json: /id}}
      # With leave, a service may also say so by hanging up.
      - send: {path: "/conversations/${id}/messages", json: {content: "${question}"}, leave: {ms: 2000}}
      - expect: {events: {/-1/done: {present: false}}}

findings:
  cut_reply_is_done:
    question: The model's stream broke off, and your caller was told that it was done. How could they tell?

kind: rest_tool
name: gmail_send
description: Sends a new plain-text email from the user's Gmail account.
approval: writes
parameters:
  type: object
  properties:
    to: { type: array, items: { type: string }, minItems: 1, description: "Each a@b.org or Name <a@b.org>." }
    subject: { type: string }
    body: { type: string }
    cc: { type: array, items: { type: string } }
    bcc: { type: array, items: { type: string } }
  required: [to, subject, body]
fetch:
  connection: gmail
  method: POST
  url: /gmail/v1/users/me/messages/send
  json:
    raw: "{{ dict(to=to, cc=cc, bcc=bcc, subject=subject, text=body) | mime | base64url }}"
extract: { id: /id, thread_id: /threadId }
tests:
  - name: returns the ids
    args: { to: [ann@example.org], subject: Hello, body: Hi }
    reply:
      request: { method: POST, path: /gmail/v1/users/me/messages/send }
      json: { id: m1, threadId: t1, labelIds: [SENT] }
    expect: { data: { id: m1, thread_id: t1 } }
  - name: refuses a header hidden in the subject
    args: { to: [ann@example.org], subject: "Hi\r\nBcc: other@example.org", body: Hi }
    expect: { error: invalid_arguments }
---
kind: rest_tool
name: gmail_reply
description: Sends a plain-text reply within a Gmail thread, under its subject.
approval: writes
parameters:
  type: object
  properties:
    thread_id: { type: string }
    to: { type: array, items: { type: string }, minItems: 1 }
    body: { type: string }
    cc: { type: array, items: { type: string } }
  required: [thread_id, to, body]
steps:
  - name: thread
    fetch:
      url: /gmail/v1/users/me/threads/{{ thread_id }}
      query: { format: metadata, metadataHeaders: [Subject, Message-ID, References] }
    extract:
      last: { pointer: /messages/-1/payload, transform: mime }
fetch:
  connection: gmail
  method: POST
  url: /gmail/v1/users/me/messages/send
  json:
    threadId: "{{ thread_id }}"
    raw: >-
      {{ dict(to=to, cc=cc, text=body, subject=steps.thread.last.subject, in_reply_to=steps.thread.last.message_id,
      references=steps.thread.last.references ~ ' ' ~ steps.thread.last.message_id) | mime | base64url }}
extract: { id: /id, thread_id: /threadId }
tests:
  - name: stays in the thread
    args: { thread_id: t1, to: [ann@example.org], body: Yes }
    reply:
      - request: { path: /gmail/v1/users/me/threads/t1 }
        json:
          {
            messages: [{ payload: { headers: [{ name: Subject, value: Lunch }, { name: Message-Id, value: <a@x> }] } }],
          }
      - request: { json: { threadId: t1 } }
        json: { id: m2, threadId: t1 }
    expect: { data: { id: m2, thread_id: t1 } }
---
kind: rest_tool
name: gmail_search
description: Searches the user's Gmail inbox and archive, newest first. Gives sender, subject and a snippet of each email.
approval: writes
parameters:
  type: object
  properties:
    query: { type: string, description: "Gmail's search syntax, such as from:ann is:unread newer_than:7d." }
    limit: { type: integer, minimum: 1, maximum: 50, default: 10 }
    page_token: { type: string, description: "The last result's next_token, to go on." }
steps:
  # The list holds only ids.
  - name: found
    fetch:
      url: /gmail/v1/users/me/messages
      query: { q: "{{ query }}", maxResults: "{{ limit }}", pageToken: "{{ page_token }}" }
for_each: "{{ steps.found.messages }}"
fetch:
  connection: gmail
  url: /gmail/v1/users/me/messages/{{ item.id }}
  query: { format: metadata, metadataHeaders: [From, To, Date, Subject] }
extract:
  thread_id: /threadId
  headers: { pointer: /payload, transform: { mime: [from, to, date, subject] } }
  snippet: { pointer: /snippet, transform: strip_html, optional: true }
output:
  messages: "{{ extracted }}"
  next_token: "{{ steps.found.nextPageToken }}"
tests:
  - name: reads the headers of each hit
    args: { query: is:unread }
    reply:
      - request: { query: { q: is:unread, maxResults: 10 } }
        json: { messages: [{ id: m1, threadId: t1 }], nextPageToken: p2, resultSizeEstimate: 2 }
      - request: { path: /gmail/v1/users/me/messages/m1 }
        json:
          id: m1
          threadId: t1
          snippet: It&#39;s ready
          payload: { headers: [{ name: From, value: ann@example.org }, { name: Subject, value: Report }] }
    expect:
      data:
        messages: [{ thread_id: t1, headers: { from: ann@example.org, subject: Report }, snippet: It's ready }]
        next_token: p2
  - name: finds nothing
    reply: { json: { resultSizeEstimate: 0 } }
    expect: { data: { messages: [] } }
---
kind: rest_tool
name: gmail_read_thread
description: Reads every email of a Gmail thread as text, oldest first.
approval: writes
parameters:
  type: object
  properties:
    thread_id: { type: string }
  required: [thread_id]
fetch:
  connection: gmail
  url: /gmail/v1/users/me/threads/{{ thread_id }}
extract:
  messages:
    pointer: /messages
    collect_all: true
    value: /payload
    transform: { mime: [from, reply_to, to, cc, date, subject, text, attachments] }
tests:
  - name: takes the plain part, and names attachments
    args: { thread_id: t1 }
    reply:
      json:
        messages:
          - payload:
              mimeType: multipart/mixed
              headers: [{ name: From, value: ann@example.org }]
              parts:
                - mimeType: multipart/alternative
                  parts:
                    - { mimeType: text/plain, body: { data: R3LDvMOfZQ0K } }
                    - { mimeType: text/html, body: { data: PGI-SGk8L2I- } }
                - { mimeType: application/pdf, filename: plan.pdf, body: { attachmentId: a1 } }
          - payload: { mimeType: text/html, body: { data: PGI-SGk8L2I- } }
    expect:
      data:
        messages:
          - { from: ann@example.org, text: Grüße, attachments: [plan.pdf] }
          - { text: Hi }

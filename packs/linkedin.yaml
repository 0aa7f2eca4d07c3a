kind: rest_tool
name: linkedin_post
description: Posts a text update on LinkedIn as the user.
approval: writes
parameters:
  type: object
  properties:
    text: { type: string, maxLength: 3000 }
    visibility: { type: string, enum: [PUBLIC, CONNECTIONS], default: PUBLIC }
  required: [text]
steps:
  - name: me
    fetch: { url: /v2/userinfo }
fetch:
  connection: linkedin
  method: POST
  url: /rest/posts
  json:
    author: urn:li:person:{{ steps.me.sub }}
    # LinkedIn cuts a post short, with no error, at a reserved character that is not escaped.
    commentary: "{{ text | backslash('|{}@[]()<>#*_~') }}"
    visibility: "{{ visibility }}"
    distribution: { feedDistribution: MAIN_FEED }
    lifecycleState: PUBLISHED
output:
  id: "{{ response.headers['x-restli-id'] }}"
tests:
  - name: escapes the text, and takes the id from a header
    args: { text: 'Launch (beta) #1 a\b' }
    reply:
      - { request: { path: /v2/userinfo }, json: { sub: abc } }
      - request:
          path: /rest/posts
          headers: { X-Restli-Protocol-Version: 2.0.0 }
          json: { author: "urn:li:person:abc", commentary: 'Launch \(beta\) \#1 a\\b' }
        status: 201
        headers: { x-restli-id: "urn:li:share:1" }
    expect: { data: { id: "urn:li:share:1" } }
---
kind: rest_tool
name: linkedin_connections
description: Lists the user's LinkedIn connections. LinkedIn allows this only to applications that it has approved.
approval: writes
parameters: { type: object, properties: {} }
fetch:
  connection: linkedin
  url: /v2/connections
  query: { q: viewer, count: 50 }
pagination: { items_field: /elements, offset_param: start, total_field: /paging/total, max_items: 50 }
extract:
  connections: { pointer: /items, collect_all: true, value: /to }
  total: /page_info/total?
tests:
  - name: lists them
    reply:
      request: { query: { q: viewer, start: 0 } }
      json: { elements: [{ to: "urn:li:person:a" }], paging: { start: 0, count: 50, total: 1 } }
    expect: { data: { connections: ["urn:li:person:a"], total: 1 } }
  - name: an application that is not approved
    reply: { status: 403, json: { serviceErrorCode: 100, message: Not enough permissions, status: 403 } }
    expect: { error: http_error, contains: Not enough permissions }

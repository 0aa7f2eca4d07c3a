kind: rest_tool
name: twitter_post
description: Posts a tweet on X (Twitter) as the user. X bills the application for each post, and more for one with a link.
approval: writes
parameters:
  type: object
  properties:
    text: { type: string, description: "At most 280 characters; a link counts as 23." }
    reply_to: { type: string, description: The id of a post that mentions or quotes the user. }
  required: [text]
fetch:
  connection: twitter
  method: POST
  url: /2/tweets
  json: { text: "{{ text }}", reply: { in_reply_to_tweet_id: "{{ reply_to }}" } }
  omit_empty: true
extract: { id: /data/id, text: /data/text? }
tests:
  - name: a reply
    args: { text: 'Say "hi"', reply_to: "1893456789012345678" }
    reply:
      request: { path: /2/tweets, json: { text: 'Say "hi"', reply: { in_reply_to_tweet_id: "1893456789012345678" } } }
      status: 201
      json: { data: { id: "1893456789012345679", text: 'Say "hi"' } }
    expect: { data: { id: "1893456789012345679" } }
  - name: an error inside a 200
    args: { text: Hi }
    reply: { json: { errors: [{ title: Forbidden, detail: Duplicate content. }] } }
    expect: { error: service_error, contains: Duplicate }
---
kind: rest_tool
name: twitter_timeline
description: Reads the user's home timeline on X (Twitter), or one account's tweets, newest first. X bills each post read.
approval: writes
parameters:
  type: object
  properties:
    user_id: { type: string, description: "Only this account's posts. twitter_find_user gives the id." }
    limit: { type: integer, minimum: 5, maximum: 100, default: 10 }
    page_token: { type: string, description: "The last result's next_token, to go on." }
steps:
  - name: me
    when: "{{ not user_id }}"
    fetch: { url: /2/users/me, cache_ttl_secs: 3600 }
fetch:
  connection: twitter
  url: >-
    /2/users/{% if user_id %}{{ user_id }}/tweets{% else %}{{ steps.me.data.id }}/timelines/reverse_chronological{% endif %}
  query:
    max_results: "{{ limit }}"
    pagination_token: "{{ page_token }}"
    tweet.fields: created_at,author_id,note_tweet
    expansions: author_id
extract:
  posts:
    pointer: /data
    fallback: []
    fields:
      id: /id
      author_id: /author_id?
      at: /created_at?
      # `text` is cut short for a long post.
      text: { pointer: [/note_tweet/text, /text] }
  authors: { pointer: /includes/users, fields: { id: /id, username: /username }, optional: true }
  next_token: /meta/next_token?
tests:
  - name: the home timeline
    reply:
      - { request: { path: /2/users/me }, json: { data: { id: "7" } } }
      - request: { path: /2/users/7/timelines/reverse_chronological, query: { max_results: 10 } }
        json:
          data:
            [{ id: "1", author_id: "9", text: Long…, note_tweet: { text: Long post }, edit_history_tweet_ids: ["1"] }]
          includes: { users: [{ id: "9", username: example, name: Example }] }
          meta: { result_count: 1, next_token: n2 }
    expect: { data: { posts: [{ id: "1", text: Long post }], authors: [{ username: example }], next_token: n2 } }
  - name: an account with no posts
    args: { user_id: "9" }
    reply: { request: { path: /2/users/9/tweets }, json: { meta: { result_count: 0 } } }
    expect: { data: { posts: [] } }
---
kind: rest_tool
name: twitter_find_user
description: Gives the id of an account on X (Twitter) from its username.
approval: writes
parameters:
  type: object
  properties:
    username: { type: string }
  required: [username]
fetch:
  connection: twitter
  url: /2/users/by/username/{{ username | trim('@') }}
extract: { id: /data/id, name: /data/name, username: /data/username }
tests:
  - name: drops the @
    args: { username: "@example" }
    reply:
      { request: { path: /2/users/by/username/example }, json: { data: { id: "9", name: Example, username: example } } }
    expect: { data: { id: "9" } }
---
kind: rest_tool
name: twitter_send_dm
description: Sends a direct message (DM) on X (Twitter) as the user.
approval: writes
parameters:
  type: object
  properties:
    user_id: { type: string, description: The recipient. twitter_find_user gives the id. }
    text: { type: string }
  required: [user_id, text]
fetch:
  connection: twitter
  method: POST
  url: /2/dm_conversations/with/{{ user_id }}/messages
  json: { text: "{{ text }}" }
extract: { conversation_id: /data/dm_conversation_id, event_id: /data/dm_event_id }
tests:
  - name: returns the ids
    args: { user_id: "9", text: Hi }
    reply:
      request: { method: POST, path: /2/dm_conversations/with/9/messages, json: { text: Hi } }
      status: 201
      json: { data: { dm_conversation_id: 7-9, dm_event_id: "11" } }
    expect: { data: { conversation_id: 7-9, event_id: "11" } }

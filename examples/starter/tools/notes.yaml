kind: state_tool
name: add_note
description: Keep a note for later.
op: append
scope: user
key: notes
parameters:
  type: object
  properties:
    value: { type: string, description: The note. }
---
kind: state_tool
name: list_notes
description: Read the notes kept so far.
op: list
scope: user
key: notes

name: support
model: { provider: openai-compatible, id: qwen3, base_url: "http://localhost:11434/v1" }
instructions: |
  You help a shop's customers. Look an order up before you say anything about it, and ask for its number if you lack it.
  Before a refund, have the policy agent say whether it is allowed.
tools:
  - ask_user
  - { name: delegate, config: { max_depth: 1 } }
tool_files: [orders.yaml]
delegate_agents:
  policy: policy.yaml

name: analyst
model: { provider: openai-compatible, id: qwen3, base_url: "http://localhost:11434/v1" }
instructions: |
  You answer questions about the sales data. Look at the schema first, and let SQL do every calculation.
  To show a result, call show with source {tool: sales}: do not copy the rows into the call.
  End with the figures that answer the question.
tools:
  - kind: duckdb_tool
    name: sales
    description: Read-only SQL (DuckDB) on the shop's sales.
    files: { sales: sales.csv }
    readonly: true
  - kind: visualize_tool
    name: show

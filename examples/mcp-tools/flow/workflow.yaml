id: handbook-answer
name: Answer from the handbook
version: 1

params_schema:
  type: object
  required: [question]
  properties:
    question: { type: string }

mcp_servers:
  - id: handbook
    transport: stdio
    command: mcp-server-filesystem
    args: [handbook]

steps:
  look_up:
    description: Find the answer in the handbook.
    execution: agent
    agent_profile: librarian
    tools: [handbook:list_directory, handbook:read_text_file]
    max_tool_calls: 5
    prompt: |
      A customer asks: {{ run.params.question }}
      Find the page that answers this, and quote it.
    input_schema:
      type: object
      additionalProperties: false
      required: [quote, page]
      properties:
        quote: { type: string }
        page: { type: string }

  approve_reply:
    description: A person reads the reply before it goes out.
    execution: auto
    depends_on: [look_up]
    trust: human_confirmed
    gate:
      message: 'Reply with "{{ context.resources.look_up.quote }}", from {{ context.resources.look_up.page }}?'

# Uses each kind of thing that a fixture or cassette can hold.
id: kinds
name: Kinds
version: 1
extensions: ./handlers.js
services:
  disk: { adapter: filesystem }
steps:
  bodies: { description: Read each kind of body, execution: auto, handler: bodies }
  chance: { description: Use the time and chance, execution: auto, handler: chance }
  database: { description: Stand in for a database, execution: auto, handler: database }
  read:
    description: Read a file of the project
    execution: auto
    uses_service: disk
    operation: read
    input_map: { path: run.params.path }
  judge:
    description: Answered by hand
    execution: agent
    depends_on: [chance]
    prompt: "Judge {{ context.resources.chance }}, opened {{ run.params.opened | from_now }}."

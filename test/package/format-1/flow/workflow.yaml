id: refund
name: Refund an order
version: 1

extensions: ./handlers.js

params_schema:
  type: object
  required: [order, reason]
  properties:
    order: { type: string, description: "the order number, such as A-17" }
    reason: { type: string, description: "the customer's words" }

services:
  orders: { adapter: orders_api }

steps:
  fetch_order:
    description: Look the order up.
    execution: auto
    uses_service: orders
    operation: order
    input_map: { id: run.params.order }

  quote:
    description: Work out how much can be paid back.
    execution: auto
    depends_on: [fetch_order]
    handler: quote_refund
    config: { restocking_percent: 10 }

  decide:
    description: Ask a model whether to refund, then ask a person.
    execution: agent
    depends_on: [quote]
    prompt: |
      Order {{ run.params.order }} ({{ context.resources.fetch_order.items | pluck: name | and_join }}) can be refunded for {{ context.resources.quote.amount }} EUR.
      The customer says: {{ run.params.reason }}
      Decide whether to refund it, and give a short reason.
    output_schema:
      type: object
      required: [refund, reason]
      properties:
        refund: { type: boolean }
        reason: { type: string }
    trust: human_confirmed
    gate:
      message: "Refund {{ context.resources.quote.amount }} EUR? The model says {{ context.resources.decide.refund | yesno }}: {{ context.resources.decide.reason }}"

  pay:
    description: Pay the money back.
    execution: auto
    depends_on: [decide]
    when: decide.choice == 'approve'
    uses_service: orders
    service_method: create
    operation: refunds
    input_map:
      order: run.params.order
      amount: context.resources.quote.amount
      idempotency_key: context.resources.quote.idempotency_key
    retry: { max_attempts: 2, base_delay_ms: 200 }

  escalate:
    description: If the payment failed, hand the refund to a person.
    execution: auto
    depends_on: [pay]
    trigger_rule: one_failed
    uses_service: orders
    service_method: create
    operation: tickets
    input_map:
      order: run.params.order
      subject: { $literal: "An approved refund could not be paid" }

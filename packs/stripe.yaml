kind: rest_tool
name: stripe_list_charges
description: Lists Stripe charges (payments), newest first. Amounts are in the currency's smallest unit, such as cents.
approval: writes
parameters:
  type: object
  properties:
    customer: { type: string, description: "An id, cus_..." }
    limit: { type: integer, minimum: 1, maximum: 100, default: 10 }
fetch:
  connection: stripe
  url: /v1/charges
  query: { customer: "{{ customer }}", limit: "{{ limit }}" }
pagination:
  { items_field: /data, token_field: /data/-1/id, token_param: starting_after, has_more_field: /has_more, max_pages: 1 }
extract:
  charges:
    pointer: /items
    fields:
      id: /id
      amount: /amount
      amount_refunded: /amount_refunded?
      currency: /currency
      status: /status
      customer: /customer?
      description: /description?
      failure: /failure_message?
      created: { pointer: /created, transform: date, optional: true }
tests:
  - name: trims each charge, and says how to go on
    args: { limit: 1 }
    reply:
      request: { path: /v1/charges, query: { limit: 1 } }
      json:
        {
          data: [{ id: ch_1, amount: 1999, currency: usd, status: succeeded, created: 1798761600, livemode: false }],
          has_more: true,
        }
    expect:
      data: { charges: [{ id: ch_1, amount: 1999, status: succeeded, created: "2027-01-01T00:00:00Z" }] }
      contains: page_token "ch_1"
---
kind: rest_tool
name: stripe_list_customers
description: Lists Stripe customers, or finds one's id by email address.
approval: writes
parameters:
  type: object
  properties:
    email: { type: string, description: "Exact, with its letter case." }
    limit: { type: integer, minimum: 1, maximum: 100, default: 10 }
fetch:
  connection: stripe
  url: /v1/customers
  query: { email: "{{ email }}", limit: "{{ limit }}" }
pagination:
  { items_field: /data, token_field: /data/-1/id, token_param: starting_after, has_more_field: /has_more, max_pages: 1 }
extract:
  customers: { pointer: /items, fields: { id: /id, name: /name?, email: /email? } }
tests:
  - name: by email
    args: { email: ann+shop@example.org }
    reply:
      request: { query: { email: ann+shop@example.org } }
      json: { data: [{ id: cus_1, name: null, email: ann+shop@example.org }], has_more: false }
    expect: { data: { customers: [{ id: cus_1 }] } }
---
kind: rest_tool
name: stripe_list_invoices
description: Lists Stripe invoices, newest first. Amounts are in the currency's smallest unit.
approval: writes
parameters:
  type: object
  properties:
    customer: { type: string }
    status: { type: string, enum: [draft, open, paid, uncollectible, void] }
    limit: { type: integer, minimum: 1, maximum: 100, default: 10 }
fetch:
  connection: stripe
  url: /v1/invoices
  query: { customer: "{{ customer }}", status: "{{ status }}", limit: "{{ limit }}" }
pagination:
  { items_field: /data, token_field: /data/-1/id, token_param: starting_after, has_more_field: /has_more, max_pages: 1 }
extract:
  invoices:
    pointer: /items
    fields:
      id: /id
      number: /number?
      customer: /customer
      status: /status
      total: /total
      amount_remaining: /amount_remaining?
      currency: /currency
      due: { pointer: /due_date, transform: date, optional: true }
tests:
  - name: open ones
    args: { status: open }
    reply:
      request: { query: { status: open } }
      json:
        {
          data: [{ id: in_1, customer: cus_1, status: open, total: 500, currency: eur, due_date: null }],
          has_more: false,
        }
    expect: { data: { invoices: [{ id: in_1, total: 500 }] } }
---
kind: rest_tool
name: stripe_create_invoice
description: Creates a draft Stripe invoice with its lines. stripe_send_invoice then sends it.
approval: writes
parameters:
  type: object
  properties:
    customer: { type: string, description: "An id, cus_..." }
    currency: { type: string, description: Such as usd. }
    lines:
      type: array
      minItems: 1
      maxItems: 100
      items:
        type: object
        properties:
          description: { type: string }
          amount: { type: integer, description: "In the currency's smallest unit, such as cents." }
        required: [description, amount]
    days_until_due: { type: integer, minimum: 0, default: 30 }
    description: { type: string }
    metadata: { type: object, additionalProperties: { type: string } }
  required: [customer, currency, lines]
steps:
  # Stripe replays the first result of a request that repeats its key, so a retry cannot bill twice.
  - name: draft
    fetch:
      method: POST
      url: /v1/invoices
      headers: { Idempotency-Key: "{{ idempotency_key }}" }
      styles: { "*": brackets }
      form:
        customer: "{{ customer }}"
        currency: "{{ currency }}"
        collection_method: send_invoice
        days_until_due: "{{ days_until_due }}"
        description: "{{ description }}"
        metadata: "{{ metadata }}"
    extract: { id: /id }
  - name: line
    for_each: "{{ lines }}"
    fetch:
      method: POST
      url: /v1/invoiceitems
      headers: { Idempotency-Key: "{{ idempotency_key }}-{{ index }}" }
      form:
        customer: "{{ customer }}"
        invoice: "{{ steps.draft.id }}"
        currency: "{{ currency }}"
        amount: "{{ item.amount }}"
        description: "{{ item.description }}"
    extract: { id: /id }
fetch:
  connection: stripe
  url: /v1/invoices/{{ steps.draft.id }}
extract: { id: /id, status: /status, total: /total, currency: /currency }
tests:
  - name: attaches each line to the draft
    args: { customer: cus_1, currency: usd, lines: [{ description: Design, amount: 5000 }], metadata: { order: A&B } }
    reply:
      - request:
          { path: /v1/invoices, form: { collection_method: send_invoice, days_until_due: 30, "metadata[order]": A&B } }
        json: { id: in_1 }
      - request: { path: /v1/invoiceitems, form: { invoice: in_1, amount: 5000 } }
        json: { id: ii_1 }
      - request: { method: GET, path: /v1/invoices/in_1 }
        json: { id: in_1, status: draft, total: 5000, currency: usd }
    expect: { data: { id: in_1, status: draft, total: 5000 } }
  - name: names the draft that a failed line leaves behind
    args: { customer: cus_1, currency: usd, lines: [{ description: Design, amount: 5000 }] }
    reply:
      - json: { id: in_1 }
      - { status: 400, json: { error: { type: invalid_request_error, message: Amount too large. } } }
    expect: { error: http_error, contains: [Amount too large, in_1] }
---
kind: rest_tool
name: stripe_send_invoice
description: Finalizes a draft Stripe invoice and emails it to the customer.
approval: writes
parameters:
  type: object
  properties:
    invoice: { type: string, description: "An id, in_..." }
  required: [invoice]
steps:
  - name: before
    fetch: { url: "/v1/invoices/{{ invoice }}" }
  - name: finalized
    when: "{{ steps.before.status == 'draft' }}"
    fetch:
      method: POST
      url: /v1/invoices/{{ invoice }}/finalize
      headers: { Idempotency-Key: "{{ idempotency_key }}-finalize" }
    extract: { id: /id, status: /status }
fetch:
  connection: stripe
  method: POST
  url: /v1/invoices/{{ invoice }}/send
  headers: { Idempotency-Key: "{{ idempotency_key }}" }
extract: { id: /id, number: /number?, status: /status, total: /total, currency: /currency, url: /hosted_invoice_url? }
tests:
  - name: finalizes a draft first
    args: { invoice: in_1 }
    reply:
      - json: { id: in_1, status: draft }
      - { request: { path: /v1/invoices/in_1/finalize }, json: { id: in_1, status: open } }
      - { request: { path: /v1/invoices/in_1/send }, json: { id: in_1, status: open, total: 5000, currency: usd } }
    expect: { data: { status: open } }
---
kind: rest_tool
name: stripe_list_subscriptions
description: Lists Stripe subscriptions, newest first.
approval: writes
parameters:
  type: object
  properties:
    customer: { type: string }
    status:
      type: string
      enum: [all, active, trialing, past_due, unpaid, paused, incomplete, canceled]
      description: "Default: all but canceled."
    limit: { type: integer, minimum: 1, maximum: 100, default: 10 }
fetch:
  connection: stripe
  url: /v1/subscriptions
  query: { customer: "{{ customer }}", status: "{{ status }}", limit: "{{ limit }}" }
pagination:
  { items_field: /data, token_field: /data/-1/id, token_param: starting_after, has_more_field: /has_more, max_pages: 1 }
extract:
  subscriptions:
    pointer: /items
    fields:
      id: /id
      customer: /customer
      status: /status
      cancel_at_period_end: /cancel_at_period_end?
      items:
        pointer: /items/data
        fields:
          price: /price/id?
          unit_amount: /price/unit_amount?
          currency: /price/currency?
          interval: /price/recurring/interval?
          interval_count: /price/recurring/interval_count?
          quantity: /quantity?
          period_end: { pointer: /current_period_end, transform: date }
tests:
  - name: takes the period's end from the items
    reply:
      json:
        has_more: false
        data:
          [
            {
              id: sub_1,
              customer: cus_1,
              status: active,
              items: { data: [{ current_period_end: 1798761600, price: { id: price_1 } }] },
            },
          ]
    expect:
      { data: { subscriptions: [{ id: sub_1, items: [{ price: price_1, period_end: "2027-01-01T00:00:00Z" }] }] } }
---
kind: rest_tool
name: stripe_update_subscription
description: Sets a Stripe subscription to be cancelled at the end of its paid period, or takes that back.
approval: writes
parameters:
  type: object
  properties:
    subscription: { type: string, description: "An id, sub_..." }
    cancel_at_period_end: { type: boolean }
  required: [subscription, cancel_at_period_end]
fetch:
  connection: stripe
  method: POST
  url: /v1/subscriptions/{{ subscription }}
  headers: { Idempotency-Key: "{{ idempotency_key }}" }
  form: { cancel_at_period_end: "{{ cancel_at_period_end }}" }
extract:
  id: /id
  status: /status
  cancel_at_period_end: /cancel_at_period_end
  period_end: { pointer: /items/data/0/current_period_end, transform: date, optional: true }
tests:
  - name: at the period's end
    args: { subscription: sub_1, cancel_at_period_end: true }
    reply:
      request: { method: POST, path: /v1/subscriptions/sub_1, form: { cancel_at_period_end: true } }
      json: { id: sub_1, status: active, cancel_at_period_end: true }
    expect: { data: { cancel_at_period_end: true } }
---
kind: rest_tool
name: stripe_cancel_subscription
description: Cancels a Stripe subscription now, for good. stripe_update_subscription lets it run to the end of its period.
approval: writes
parameters:
  type: object
  properties:
    subscription: { type: string, description: "An id, sub_..." }
  required: [subscription]
fetch:
  connection: stripe
  method: DELETE
  url: /v1/subscriptions/{{ subscription }}
extract: { id: /id, status: /status }
tests:
  - name: now
    args: { subscription: sub_1 }
    reply: { request: { method: DELETE, path: /v1/subscriptions/sub_1 }, json: { id: sub_1, status: canceled } }
    expect: { data: { status: canceled } }

kind: rest_tool
name: get_order
description: An order's item, total, status and days since delivery.
parameters:
  type: object
  properties:
    id: { type: integer }
  required: [id]
fetch:
  url: "{{ env_var('SHOP_URL', 'http://127.0.0.1:8760') }}/orders/{{ id }}"
---
kind: rest_tool
name: refund_order
description: Refunds an order in full.
approval: always
parameters:
  type: object
  properties:
    id: { type: integer }
    reason: { type: string }
  required: [id, reason]
fetch:
  method: POST
  url: "{{ env_var('SHOP_URL', 'http://127.0.0.1:8760') }}/orders/{{ id }}/refund"
  json: { reason: "{{ reason }}" }
